fn main() -> std::process::ExitCode {
    piton::cli::build_targets::main()
}
