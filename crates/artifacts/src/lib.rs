//! Packs binaries as Lambda zips and OCI images, and pushes the images.
