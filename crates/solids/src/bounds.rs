//! Axis-aligned boxes.

use crate::Point;

/// A point's coordinates, to index by axis.
pub(crate) fn coordinates(point: Point) -> [f64; 3] {
    [point.x, point.y, point.z]
}

/// An axis-aligned box. That of no points overlaps nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Point>) -> Self {
        let (mut low, mut high) = (Point::repeat(f64::INFINITY), Point::repeat(f64::NEG_INFINITY));
        for Point { x, y, z } in points {
            low = Point::new(low.x.min(x), low.y.min(y), low.z.min(z));
            high = Point::new(high.x.max(x), high.y.max(y), high.z.max(z));
        }
        Self { low, high }
    }

    pub fn centre(&self) -> Point {
        (self.low + self.high) * 0.5
    }

    pub fn size(&self) -> Point {
        self.high - self.low
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let ordered = |low: Point, high: Point| (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z);
        ordered(self.low, other.high) & ordered(other.low, self.high)
    }
}
