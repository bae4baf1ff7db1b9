//! The samples and examples that are written for a real provider's SDK.

use testbed::{Project, Result, checkout};

use super::samples::{self, Sdks};

#[test]
#[ignore = "needs ../shared"]
fn the_samples_and_the_example_for_aws_compile() -> Result<()> {
    let project = Project::new("aws-samples")?;
    project.copy_example("aws-web")?;
    let modules = ["ec2", "iam", "lambda", "s3"];
    project.add_package(&checkout::corpus_schema("aws.rebuilt")?, &modules)?;
    project.warm_libraries("")?;
    let example = project.read("src/main.rs")?;
    samples::compile(&project, Sdks::Aws, &[("aws-web", &example)])
}
