//! Pins a package in the environment that pip or uv makes for a build, which a plain install does not reach.

use buildwhy_model::Wrapper;

use super::plan::Plan;
use super::shell::Shell;

const FILE: &str = "build-constraints.txt";

pub fn pin(plan: &mut Plan, name: &str, constraint: &str) {
    let requirement = plan.shell.word(&format!("{name}{constraint}"));
    plan.run_line(match plan.shell {
        Shell::Posix => format!("echo {requirement} >> {FILE}"),
        // The prompt's echo would keep the quotes.
        Shell::Cmd => format!("(set /p={requirement}<nul & echo.) >> {FILE}"),
    });
    let environment = plan.environment;
    let variables: &[&str] = match environment.version("pip") {
        _ if environment.under(Wrapper::Uv) => &["UV_BUILD_CONSTRAINT"],
        Some(pip) if pip.is(">=25.3") => &["PIP_BUILD_CONSTRAINT"],
        Some(_) => &["PIP_CONSTRAINT"],
        // Each release of pip ignores the variable that it does not apply to builds.
        None => &["PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"],
    };
    variables.iter().for_each(|variable| plan.set_variable(variable, Some(FILE)));
    let is_uv_pip = environment.invocation.as_ref().is_some_and(|known| known.words.iter().any(|word| word == "pip"));
    if environment.under(Wrapper::Uv) && !is_uv_pip {
        plan.say(format!(
            "Only `uv pip` reads that variable. For `uv sync`, `uv run` and `uv add`, put \
             build-constraint-dependencies = [\"{name}{constraint}\"] under [tool.uv] in pyproject.toml."
        ));
    }
}
