use std::fs;
use std::path::Path;

use mlir_fuzz_passes::Install;
use mlir_fuzz_passes::tool::Tool;

use crate::script;

fn write(root: &Path, file: &str, text: &str) {
    let path = root.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn error_of(choice: &str) -> String {
    format!("{:#}", Install::find(Some(choice)).unwrap_err())
}

#[test]
fn versions_stand_side_by_side() {
    for major in [19, 22] {
        let install = Install::find(Some(&major.to_string())).unwrap();
        assert_eq!(install.major, major);
        assert_eq!(Install::find(Some(&install.version)).unwrap(), install);
        assert_eq!(Install::find(install.prefix.to_str()).unwrap(), install);
        assert_eq!(Install::set_up(Some(major), &|line| panic!("{line}")).unwrap(), install);
        assert!(install.command("llvm-tblgen").arg("--version").output().unwrap().status.success());
        assert!(install.was_built_with("LLVM_LINK_LLVM_DYLIB"));
    }
    assert!(Install::find(None).unwrap().major >= 22);
    let majors: Vec<_> = Tool::installed().iter().filter_map(Tool::major).collect();
    assert!(majors.is_sorted_by(|a, b| a >= b) && [22, 19, 16].iter().all(|m| majors.contains(m)));
}

#[test]
fn errors_say_what_to_do() {
    assert!(error_of("2").contains("Run `mlir-fuzz setup 2`"));
    assert!(error_of("/no/such/folder").contains("neither a version"));
    let folder = tempfile::tempdir().unwrap();
    let prefix = folder.path().to_str().unwrap();
    assert!(error_of(prefix).contains("no bin/mlir-opt"));
    let opt = script(folder.path().join("bin/mlir-opt"), "echo LLVM version 20.1.0");
    assert!(error_of(prefix).contains("lacks the header mlir-c/IR.h"));
    assert!(error_of(opt.to_str().unwrap()).contains("use --tool"));
    let missing = Tool::find(Path::new("no-such-opt")).unwrap_err();
    assert_eq!(missing.to_string(), "found no program `no-such-opt`");
}

#[test]
fn a_build_tree_is_read_from_its_cmake_files() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("my llvm");
    let at = root.display();
    let opt = script(root.join("build/bin/mlir-opt"), "echo '  LLVM version 23.0.0git'");
    for file in [
        "mlir/include/mlir-c/IR.h",
        "build/tools/mlir/include/mlir/IR/BuiltinOps.h.inc",
        "llvm/include/llvm/ADT/StringRef.h",
        "build/include/llvm/Config/llvm-config.h",
        "build/lib/libMLIRCAPIIR.a",
    ] {
        write(&root, file, "");
    }
    write(
        &root,
        "build/include/llvm/Support/VCSRevision.h",
        "#define LLVM_REVISION R\"(0abc123f)\"",
    );
    let mlir =
        format!("set(MLIR_INCLUDE_DIRS \"{at}/mlir/include;{at}/build/tools/mlir/include\")");
    write(&root, "build/lib/cmake/mlir/MLIRConfig.cmake", &mlir);
    let llvm = format!(
        "set(LLVM_ENABLE_ASSERTIONS ON)\nset(LLVM_INCLUDE_DIRS \"{at}/llvm/include;{at}/build/include\")"
    );
    write(&root, "build/lib/cmake/llvm/LLVMConfig.cmake", &llvm);

    let install = Install::find(root.join("build").to_str()).unwrap();
    assert_eq!((install.major, &*install.version), (23, "23.0.0git (0abc123f)"));
    let includes = ["mlir/include", "build/tools/mlir/include", "llvm/include", "build/include"];
    assert_eq!(install.include_dirs, includes.map(|folder| root.join(folder)));
    assert_eq!(install.library_dirs, [root.join("build/lib")]);
    assert!(install.was_built_with("LLVM_ENABLE_ASSERTIONS") && !install.was_built_with("LLVM_X"));

    let before = install.cache_dir().unwrap();
    script(opt, "echo '  LLVM version 24.0.0git' # rebuilt");
    let rebuilt = Install::find(root.join("build").to_str()).unwrap();
    assert_eq!(rebuilt.major, 24);
    let after = install.cache_dir().unwrap();
    assert!(after.is_dir() && !before.exists());
    fs::remove_dir_all(after.parent().unwrap()).unwrap();
}
