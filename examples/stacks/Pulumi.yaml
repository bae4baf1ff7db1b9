name: app
runtime: rust
