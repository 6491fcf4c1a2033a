//! Compiles `plugin.proto`, with no need for `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=plugin.proto");
    prost_build::Config::new().bytes(["."]).compile_fds(protox::compile(["plugin.proto"], ["."])?)?;
    Ok(())
}
