use std::process::ExitCode;

fn main() -> ExitCode {
    planwave::main()
}
