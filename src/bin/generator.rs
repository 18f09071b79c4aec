fn main() {
    #[cfg(target_arch = "wasm32")]
    pixel_duet::ui::start_generator();
}
