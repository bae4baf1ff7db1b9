name: platform
runtime: rust
