//! From the flags of `mlir-opt` to a pipeline.

use anyhow::{Context, Result, bail, ensure};
use ir::{PassOption, Pipeline, Step};

use super::Catalog;

/// `-p` is MLIR's own short form.
const PIPELINE_FLAGS: [&str; 2] = ["pass-pipeline", "p"];

impl Catalog {
    /// The pipeline that `mlir-opt` would build from these pass flags, or `--pass-pipeline`.
    ///
    /// A function pass that `mlir-opt` would refuse to schedule on the module is nested too.
    pub fn pipeline_of_flags(&self, flags: &[String]) -> Result<Pipeline> {
        let (mut steps, mut textual) = (Vec::new(), None::<Pipeline>);
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let Some(body) = flag.strip_prefix("--").or_else(|| flag.strip_prefix('-')) else {
                bail!("`{flag}` is not a pass flag; those start with a dash, as in --canonicalize");
            };
            let (name, value) = body.split_once('=').map_or((body, None), |(n, v)| (n, Some(v)));
            if PIPELINE_FLAGS.contains(&name) {
                let text = value.or_else(|| flags.next().map(String::as_str));
                textual =
                    Some(text.with_context(|| format!("`{flag}` needs a pipeline"))?.parse()?);
            } else {
                steps.push(self.step_of_flag(name, value.unwrap_or_default())?);
            }
        }
        let Some(pipeline) = textual else { return Ok(Pipeline { steps }) };
        ensure!(steps.is_empty(), "--pass-pipeline cannot be used together with flags for passes");
        pipeline.steps.iter().try_for_each(|step| self.get(&step.pass).map(drop))?;
        Ok(pipeline)
    }

    fn step_of_flag(&self, name: &str, options: &str) -> Result<Step> {
        let pass = self.get(name)?;
        // A flag nests by one level, whatever op usually holds that anchor.
        let anchors = pass.anchors.last().cloned().into_iter().collect();
        let braced = options.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        let options = PassOption::parse_list(braced.unwrap_or(options))?;
        Ok(Step { anchors, pass: pass.name.clone(), options })
    }
}
