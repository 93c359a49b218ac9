//! Axis-aligned boxes.

use crate::Point;

/// An axis-aligned box. That of no points overlaps nothing.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The least of each coordinate.
    pub low: Point,
    /// The greatest.
    pub high: Point,
}

impl Bounds {
    /// The smallest that holds the points.
    pub fn of(points: impl IntoIterator<Item = Point>) -> Self {
        let (mut low, mut high) = (Point::repeat(f64::INFINITY), Point::repeat(f64::NEG_INFINITY));
        for Point { x, y, z } in points {
            low = Point::new(low.x.min(x), low.y.min(y), low.z.min(z));
            high = Point::new(high.x.max(x), high.y.max(y), high.z.max(z));
        }
        Self { low, high }
    }

    /// The box with these half lengths about a centre.
    #[inline]
    pub fn about(centre: Point, half: Point) -> Self {
        Self { low: centre - half, high: centre + half }
    }

    /// Its middle.
    #[inline]
    pub fn centre(&self) -> Point {
        (self.low + self.high) * 0.5
    }

    /// Its full lengths.
    #[inline]
    pub fn size(&self) -> Point {
        self.high - self.low
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let ordered = |low: Point, high: Point| (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z);
        ordered(self.low, other.high) & ordered(other.low, self.high)
    }
}
