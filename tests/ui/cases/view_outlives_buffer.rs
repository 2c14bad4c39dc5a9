fn swap(a: &mut hrx::Buffer<f32>, b: &mut hrx::Buffer<f32>) {
    std::mem::swap::<hrx::DeviceSlice<f32>>(&mut a.slice_mut(..), b);
}

fn main() {}
