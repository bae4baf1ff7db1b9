name: shop
runtime: rust
