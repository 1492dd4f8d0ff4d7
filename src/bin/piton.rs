fn main() -> std::process::ExitCode {
    piton::piton()
}
