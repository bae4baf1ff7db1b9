runtime: rust
