//! The algorithms of `kernels.cpp`, as plain loops over square matrices of side `n`.

pub(crate) fn saxpy(x: &[f32], y: &mut [f32], _: usize) {
    for (x, y) in x.iter().zip(y) {
        *y += 2.0 * x;
    }
}

pub(crate) fn matmul(x: &[f32], y: &mut [f32], n: usize) {
    let tile = |row: usize, column: usize| -> [[f32; 16]; 16] {
        std::array::from_fn(|line| x[(row + line) * n + column..][..16].try_into().unwrap())
    };
    for row in (0..n).step_by(16) {
        for column in (0..n).step_by(16) {
            let mut sums = [[0.0; 16]; 16];
            for middle in (0..n).step_by(16) {
                let left = tile(row, middle);
                let right = tile(middle, column);
                for (sums, left) in sums.iter_mut().zip(&left) {
                    for (at, sum) in sums.iter_mut().enumerate() {
                        *sum = (0..16).fold(*sum, |sum, k| sum + left[k] * right[k][at]);
                    }
                }
            }
            for (line, sums) in sums.iter().enumerate() {
                y[(row + line) * n + column..][..16].copy_from_slice(sums);
            }
        }
    }
}

pub(crate) fn softmax(x: &[f32], y: &mut [f32], n: usize) {
    for (x, y) in x.chunks(n).zip(y.chunks_mut(n)) {
        let top = x.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let mut sum = 0.0;
        for (x, y) in x.iter().zip(&mut *y) {
            *y = (x - top).exp();
            sum += *y;
        }
        y.iter_mut().for_each(|y| *y /= sum);
    }
}

pub(crate) fn blur(x: &[f32], y: &mut [f32], n: usize) {
    let near = |centre: usize, step: usize| (centre + step).saturating_sub(2).min(n - 1);
    for row in 0..n {
        for column in 0..n {
            let mut sum = 0.0;
            for down in 0..5 {
                for right in 0..5 {
                    sum += x[near(row, down) * n + near(column, right)];
                }
            }
            y[row * n + column] = sum * 0.04;
        }
    }
}
