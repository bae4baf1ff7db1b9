# The engine adds SDKs only to a project or a plugin, so a pack that has some is a plugin too.
runtime: rust
