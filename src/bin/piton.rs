fn main() -> std::process::ExitCode {
    piton::cli::piton::main()
}
