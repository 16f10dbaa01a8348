//! One cause of wrong results has one name, and different causes have different names.

use ir::{Case, Pipeline};
use mlir_fuzz_campaign::wrong_result::runner;
use passes::{Effort, Runner};

use crate::subject;

fn cause(runner: &mut dyn Runner, pipeline: &str, body: &str) -> String {
    let program =
        format!("func.func @f(%x: index, %b: i1) -> index {{ {body}  return %r : index }}");
    let case = Case::new(pipeline.parse::<Pipeline>().unwrap(), program);
    let outcome = runner.run(&case, Effort::Confirm.into()).unwrap();
    outcome.into_failure().expect(body).cause()
}

#[test]
fn what_feeds_the_faulty_op_is_not_named() {
    let mut runner = runner(&subject(22)).unwrap();
    for (feeder, shift) in [
        ("arith.index_castui %b : i1 to index", "shrui"),
        ("arith.select %b, %one, %wide : index", "shrsi"),
        ("affine.apply affine_map<(d) -> (d mod 2)>(%x)", "shrui"),
    ] {
        let body = format!(
            "%one = arith.constant 1 : index  %wide = arith.constant 40 : index
             %small = {feeder}  %r = arith.{shift} %small, %wide : index"
        );
        assert_eq!(
            cause(&mut runner, "arith-int-range-narrowing{int-bitwidths-supported=32}", &body),
            "miscompiled a shift in arith-int-range-narrowing"
        );
    }
}

#[test]
fn an_op_that_only_holds_the_faulty_one_is_not_named() {
    let body = "%zero = arith.constant dense<0.0> : tensor<f32>
                %minus = arith.constant dense<-0.0> : tensor<f32>
                %max = linalg.max ins(%zero, %minus : tensor<f32>, tensor<f32>)
                                  outs(%zero : tensor<f32>) -> tensor<f32>
                %number = tensor.extract %max[] : tensor<f32>  vector.print %number : f32
                %r = arith.constant 0 : index";
    assert_eq!(
        cause(&mut runner(&subject(22)).unwrap(), "arith-expand", body),
        "miscompiled arith.maximumf in arith-expand"
    );
}

#[test]
fn a_fault_of_shared_code_is_one_cause_under_every_pass() {
    let mut runner = runner(&subject(22)).unwrap();
    let casts = "%n = arith.index_cast %x : index to i8  %w = arith.extsi %n : i8 to i32
                 %r = arith.index_cast %w : i32 to index";
    let causes = ["canonicalize", "inline"].map(|pass| cause(&mut runner, pass, casts));
    assert_eq!(causes[0], causes[1]);
    assert!(causes[0].ends_with(" miscompiled arith.index_cast"), "{}", causes[0]);

    let division = "%least = arith.constant -9223372036854775808 : index
                    %two = arith.constant 2 : index  %r = arith.ceildivsi %least, %two : index";
    assert_eq!(
        cause(&mut runner, "int-range-optimizations", division),
        "range analysis miscompiled arith.ceildivsi"
    );
}
