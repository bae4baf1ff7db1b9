fn main() {
    println!("edition : {}", std::hint::black_box(api::PAYLOAD).len());
}
