fn main() -> std::process::ExitCode {
    enclos::cli::main()
}
