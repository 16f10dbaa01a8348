//! Safe owners of MLIR's contexts, modules and pass managers.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;

use super::capi::{Api, Handle, Text, collect};
use crate::Syntax;

/// A pass may complain of every op; the first errors say enough.
const MAX_ERRORS: usize = 8;

/// Every dialect and pass of the install. Made once in a process.
pub struct Registry {
    api: &'static Api,
    handle: Handle,
}

impl Registry {
    pub fn new(api: &'static Api) -> Self {
        // SAFETY: the registry is new, and is never destroyed.
        unsafe {
            let handle = (api.mlirDialectRegistryCreate)();
            (api.mlirFuzzRegisterEverything)(handle);
            Registry { api, handle }
        }
    }
}

/// A context without threads, which keeps its errors.
pub struct Context {
    pub api: &'static Api,
    handle: Handle,
    errors: RefCell<Vec<String>>,
}

impl Context {
    pub fn new(registry: &Registry) -> Rc<Self> {
        let api = registry.api;
        // SAFETY: the registry is live. The handler's pointer is to the `Rc`'s contents, which
        // outlive the MLIR context.
        unsafe {
            let handle = (api.mlirContextCreateWithRegistry)(registry.handle, false);
            let context = Rc::new(Context { api, handle, errors: RefCell::default() });
            let data = Rc::as_ptr(&context).cast_mut().cast();
            (api.mlirContextAttachDiagnosticHandler)(handle, keep_error, data, 0);
            context
        }
    }

    pub fn load_all_dialects(&self) {
        // SAFETY: the context is live.
        unsafe { (self.api.mlirContextLoadAllAvailableDialects)(self.handle) }
    }

    pub fn allow_unregistered(&self, allow: bool) {
        // SAFETY: the context is live.
        unsafe { (self.api.mlirContextSetAllowUnregisteredDialects)(self.handle, allow) }
    }

    /// The errors since the last call, as lines of `LINE:COLUMN: message`.
    pub fn take_errors(&self) -> String {
        self.errors.take().join("\n")
    }

    /// Parses and verifies. The text ends with a NUL, at which MLIR's lexer stops.
    pub fn parse(self: &Rc<Self>, text: &[u8], allow_unregistered: bool) -> Option<Module> {
        let text = text.strip_suffix(&[0])?;
        self.allow_unregistered(allow_unregistered);
        // SAFETY: the context is live, and the text lives through the call.
        let root = unsafe {
            match (self.api.mlirModuleCreateParse)(self.handle, Text::new(text)) {
                0 => return None,
                module => (self.api.mlirModuleGetOperation)(module),
            }
        };
        Some(Module { context: self.clone(), root })
    }

    /// A pass manager for modules. Its verifier is off, as that crashes on a dangling use.
    pub fn passes(self: &Rc<Self>, pipeline: &str) -> Result<Passes, String> {
        let (api, anchor, mut added) = (self.api, Text::new(b"builtin.module"), 0);
        // SAFETY: the context is live, the manager is new, and the text lives through the call.
        let (handle, errors) = unsafe {
            let handle = (api.mlirPassManagerCreateOnOperation)(self.handle, anchor);
            (api.mlirPassManagerEnableVerifier)(handle, false);
            let list = (api.mlirPassManagerGetAsOpPassManager)(handle);
            let text = Text::new(pipeline.as_bytes());
            let add =
                |sink, data| added = (api.mlirOpPassManagerAddPipeline)(list, text, sink, data);
            (handle, collect(add))
        };
        let passes = Passes { context: self.clone(), handle };
        if added != 0 { Ok(passes) } else { Err(errors) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: modules and pass managers hold the context, so none is left.
        unsafe { (self.api.mlirContextDestroy)(self.handle) }
    }
}

unsafe extern "C" fn keep_error(diagnostic: Handle, context: *mut c_void) -> u8 {
    const ERROR: u32 = 0;
    // SAFETY: `context` is what `Context::new` attached, and the diagnostic lives through the call.
    unsafe {
        let Context { api, errors, .. } = &*context.cast::<Context>();
        if (api.mlirDiagnosticGetSeverity)(diagnostic) == ERROR
            && errors.borrow().len() < MAX_ERRORS
        {
            let location = (api.mlirDiagnosticGetLocation)(diagnostic);
            let location = collect(|sink, data| (api.mlirLocationPrint)(location, sink, data));
            let message = collect(|sink, data| (api.mlirDiagnosticPrint)(diagnostic, sink, data));
            errors.borrow_mut().push(match line_and_column(&location) {
                Some(place) => format!("{place}: {message}"),
                None => message,
            });
        }
    }
    1
}

/// `3:7` out of `loc("file":3:7)`.
fn line_and_column(location: &str) -> Option<&str> {
    let after_file = location.split_once("\":")?.1;
    after_file.split(|c: char| !c.is_ascii_digit() && c != ':').next()
}

/// A parsed module. If a pass has left it unsound, it must be leaked rather than dropped.
pub struct Module {
    context: Rc<Context>,
    pub root: Handle,
}

impl Module {
    pub fn api(&self) -> &'static Api {
        self.context.api
    }

    pub fn verify(&self) -> bool {
        // SAFETY: the module is live. A fault inside MLIR ends in the signal handler.
        unsafe { (self.api().mlirOperationVerify)(self.root) }
    }

    /// The module must have passed the verifier.
    pub fn print(&self, syntax: Syntax) -> String {
        let api = self.api();
        // SAFETY: the module is live, and the flags are destroyed after their last use.
        unsafe {
            let flags = (api.mlirOpPrintingFlagsCreate)();
            (api.mlirOpPrintingFlagsAssumeVerified)(flags);
            if syntax == Syntax::Generic {
                (api.mlirOpPrintingFlagsPrintGenericOpForm)(flags);
            }
            let print =
                |sink, data| (api.mlirOperationPrintWithFlags)(self.root, flags, sink, data);
            let text = collect(print);
            (api.mlirOpPrintingFlagsDestroy)(flags);
            text
        }
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        // SAFETY: the module is live, and the copy belongs to the caller.
        let root = unsafe { (self.api().mlirOperationClone)(self.root) };
        Module { context: self.context.clone(), root }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: we own the module.
        unsafe { (self.api().mlirOperationDestroy)(self.root) }
    }
}

/// A pass manager.
pub struct Passes {
    context: Rc<Context>,
    handle: Handle,
}

impl Passes {
    /// Whether the passes reported success.
    pub fn run(&self, module: &mut Module) -> bool {
        assert!(Rc::ptr_eq(&self.context, &module.context));
        // SAFETY: both are live and of one context. A fault ends in the signal handler.
        unsafe { (self.context.api.mlirPassManagerRunOnOp)(self.handle, module.root) != 0 }
    }
}

impl Drop for Passes {
    fn drop(&mut self) {
        // SAFETY: we own the manager.
        unsafe { (self.context.api.mlirPassManagerDestroy)(self.handle) }
    }
}
