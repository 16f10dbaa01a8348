//! Regions that run elsewhere: on a GPU, in a task or on several threads. Outlining passes cut
//! them out with whatever they hold.

use crate::builder::Builder;
use crate::table::Family::Opaque;
use crate::table::{Row, row};

pub(crate) const ROWS: &[Row] = &[
    row(Opaque, 5, gpu_launch).when(is_wanted),
    row(Opaque, 5, async_execute).when(is_wanted),
    row(Opaque, 3, omp_parallel).when(is_wanted),
];

fn is_wanted(b: &Builder) -> bool {
    b.can_nest() && b.target == crate::Target::All
}

fn gpu_launch(b: &mut Builder) -> Option<()> {
    let sizes = b.values(&["index"; 6]);
    // No dependencies before the sizes; no clusters or shared memory after them.
    let groups: Vec<&[_]> =
        [&[][..]].into_iter().chain(sizes.chunks(1)).chain([&[][..]; 4]).collect();
    let op = b.emit_grouped("gpu.launch", &groups, &[], &[]);
    b.body(op, &["index"; 12], "gpu.terminator", &[]);
    Some(())
}

fn async_execute(b: &mut Builder) -> Option<()> {
    const TOKEN: &str = "!async.token";
    let (dependency, yielded) = (b.find(|ty| ty == TOKEN), b.carried_types(b.below(2)));
    let futures = yielded.iter().map(|ty| text!(b, "!async.value<{ty}>"));
    let results: Vec<_> = std::iter::once(TOKEN).chain(futures).collect();
    let op = b.emit_grouped("async.execute", &[dependency.as_slice(), &[]], &results, &[]);
    b.body(op, &[], "async.yield", &yielded);
    if !b.one_in(3) {
        b.emit("async.await", &[*b.module[op].results.last()?], &yielded, &[]);
    }
    Some(())
}

fn omp_parallel(b: &mut Builder) -> Option<()> {
    let op = b.emit_grouped("omp.parallel", &[&[][..]; 6], &[], &[]);
    b.body(op, &[], "omp.terminator", &[]);
    Some(())
}
