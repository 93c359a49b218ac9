//! The non-dominated points of a plane, for sweeps through three objectives.

/// Corners by rising first coordinate, and so by falling second.
#[derive(Clone, Debug, Default)]
pub(crate) struct Staircase(Vec<[f64; 2]>);

impl Staircase {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether some corner is no worse than the point.
    #[inline]
    pub fn covers(&self, [x, y]: [f64; 2]) -> bool {
        let before = self.0.partition_point(|corner| corner[0] <= x);
        before > 0 && self.0[before - 1][1] <= y
    }

    /// Adds a point that is not covered, and drops the corners that it covers. Returns the area that
    /// it adds, short of `limit`.
    #[inline]
    pub fn insert(&mut self, [x, y]: [f64; 2], limit: [f64; 2]) -> f64 {
        let start = self.0.partition_point(|corner| corner[0] < x);
        let mut step = [x, if start > 0 { self.0[start - 1][1] } else { limit[1] }];
        let (mut end, mut area) = (start, 0.0);
        while let Some(&corner) = self.0.get(end).filter(|corner| corner[1] >= y) {
            area += (corner[0] - step[0]) * (step[1] - y);
            (step, end) = (corner, end + 1);
        }
        area += (self.0.get(end).map_or(limit[0], |corner| corner[0]) - step[0]) * (step[1] - y);
        if start == end {
            self.0.insert(start, [x, y]);
        } else {
            self.0[start] = [x, y];
            self.0.drain(start + 1..end);
        }
        area
    }
}
