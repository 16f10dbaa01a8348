//! The part of MLIR's C API that the worker uses, looked up in the preloaded shim.
//!
//! Every handle of that API is a struct of one pointer, which is passed like the pointer itself.

#![allow(non_snake_case, reason = "the names are those of the C API")]

use std::ffi::{CStr, c_void};

use anyhow::{Result, ensure};

/// Any handle; 0 is the null one.
pub type Handle = usize;

/// `MlirStringRef`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text(*const u8, usize);

impl Text {
    pub fn new(bytes: &[u8]) -> Self {
        Text(bytes.as_ptr(), bytes.len())
    }

    /// # Safety
    /// The text must live for `'a`.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the caller vouches for it. Empty text may have a null pointer.
        if self.1 == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, self.1) } }
    }
}

type Sink = unsafe extern "C" fn(Text, *mut c_void);
type DiagnosticHandler = unsafe extern "C" fn(Handle, *mut c_void) -> u8;

/// The text that `print` hands to the callback and user data that it is given.
pub fn collect(print: impl FnOnce(Sink, *mut c_void)) -> String {
    unsafe extern "C" fn append(text: Text, bytes: *mut c_void) {
        // SAFETY: `bytes` is the vector below, and MLIR's text lives through the call.
        unsafe { (*bytes.cast::<Vec<u8>>()).extend_from_slice(text.bytes()) }
    }
    let mut bytes = Vec::<u8>::new();
    print(append, (&raw mut bytes).cast());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The address of a symbol of the shim.
pub fn symbol(name: &CStr) -> Result<*mut c_void> {
    // SAFETY: the name is a C string.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    ensure!(!address.is_null(), "this MLIR's C API lacks {name:?}");
    Ok(address)
}

macro_rules! api {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Api {
            pub fn load() -> Result<&'static Api> {
                Ok(Box::leak(Box::new(Api {$($name: {
                    let name = concat!(stringify!($name), "\0").as_bytes();
                    let address = symbol(CStr::from_bytes_with_nul(name)?)?;
                    type Function = unsafe extern "C" fn($($argument),*) $(-> $result)?;
                    // SAFETY: the signatures below are those of the headers, from MLIR 19 on.
                    unsafe { std::mem::transmute::<*mut c_void, Function>(address) }
                },)*})))
            }
        }
    };
}

api! {
    mlirBlockGetArgument(Handle, isize) -> Handle;
    mlirBlockGetFirstOperation(Handle) -> Handle;
    mlirBlockGetNextInRegion(Handle) -> Handle;
    mlirBlockGetNumArguments(Handle) -> isize;
    mlirContextAttachDiagnosticHandler(Handle, DiagnosticHandler, *mut c_void, usize) -> u64;
    mlirContextCreateWithRegistry(Handle, bool) -> Handle;
    mlirContextDestroy(Handle);
    mlirContextLoadAllAvailableDialects(Handle);
    mlirContextSetAllowUnregisteredDialects(Handle, bool);
    mlirDiagnosticGetLocation(Handle) -> Handle;
    mlirDiagnosticGetSeverity(Handle) -> u32;
    mlirDiagnosticPrint(Handle, Sink, *mut c_void);
    mlirDialectRegistryCreate() -> Handle;
    mlirFuzzHashAttributes(Handle) -> usize;
    mlirFuzzIsGraph(Handle) -> bool;
    mlirFuzzIsIsolated(Handle) -> bool;
    mlirFuzzOperandUse(Handle, isize) -> Handle;
    mlirFuzzRegisterEverything(Handle);
    mlirIdentifierStr(Handle) -> Text;
    mlirLocationPrint(Handle, Sink, *mut c_void);
    mlirModuleCreateParse(Handle, Text) -> Handle;
    mlirModuleGetOperation(Handle) -> Handle;
    mlirOpOperandGetNextUse(Handle) -> Handle;
    mlirOpPassManagerAddPipeline(Handle, Text, Sink, *mut c_void) -> u8;
    mlirOpPrintingFlagsAssumeVerified(Handle);
    mlirOpPrintingFlagsCreate() -> Handle;
    mlirOpPrintingFlagsDestroy(Handle);
    mlirOpPrintingFlagsPrintGenericOpForm(Handle);
    mlirOperationClone(Handle) -> Handle;
    mlirOperationDestroy(Handle);
    mlirOperationGetName(Handle) -> Handle;
    mlirOperationGetNextInBlock(Handle) -> Handle;
    mlirOperationGetNumOperands(Handle) -> isize;
    mlirOperationGetNumRegions(Handle) -> isize;
    mlirOperationGetNumResults(Handle) -> isize;
    mlirOperationGetNumSuccessors(Handle) -> isize;
    mlirOperationGetOperand(Handle, isize) -> Handle;
    mlirOperationGetRegion(Handle, isize) -> Handle;
    mlirOperationGetResult(Handle, isize) -> Handle;
    mlirOperationGetSuccessor(Handle, isize) -> Handle;
    mlirOperationPrintWithFlags(Handle, Handle, Sink, *mut c_void);
    mlirOperationVerify(Handle) -> bool;
    mlirPassManagerCreateOnOperation(Handle, Text) -> Handle;
    mlirPassManagerDestroy(Handle);
    mlirPassManagerEnableVerifier(Handle, bool);
    mlirPassManagerGetAsOpPassManager(Handle) -> Handle;
    mlirPassManagerRunOnOp(Handle, Handle) -> u8;
    mlirRegionGetFirstBlock(Handle) -> Handle;
    mlirTypePrint(Handle, Sink, *mut c_void);
    mlirValueGetFirstUse(Handle) -> Handle;
    mlirValueGetType(Handle) -> Handle;
}
