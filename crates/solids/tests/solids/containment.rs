//! What a shape or a mesh counts as its inside.

use proptest::prelude::*;
use solids::{Error, Mesh, Shape};

use crate::meshes::{cube, cuboid, inverted, mesh, quad, tube};
use crate::{Point, point, seeded};

/// Whether the mesh holds each of some points on the diagonal, whose rays meet edges of cubes.
fn diagonal<const N: usize>(mesh: &Mesh, values: [f64; N]) -> [bool; N] {
    values.map(|value| mesh.contains(Point::repeat(value)))
}

#[test]
fn primitives_end_at_their_surface() {
    let cases = [
        (Shape::Box { lengths: [2.0, 4.0, 6.0] }, [0.5, 1.0, -3.0]),
        (Shape::Sphere { radius: 5.0 }, [3.0, 0.0, 4.0]),
        (Shape::Cylinder { radius: 5.0, length: 2.0 }, [3.0, 4.0, 0.5]),
        (Shape::Cylinder { radius: 5.0, length: 2.0 }, [1.0, 1.0, -1.0]),
        (Shape::Capsule { radius: 5.0, length: 2.0 }, [3.0, 0.0, -5.0]),
    ];
    for (shape, surface) in cases {
        assert!(
            shape.contains(point(surface) * 0.999) && !shape.contains(point(surface) * 1.001),
            "{shape:?}"
        );
    }
}

#[test]
fn bad_dimensions_are_named() {
    for length in [-1.0, f64::NAN, f64::INFINITY, 1e9] {
        let error = Shape::Capsule { radius: 0.1, length }.validate().unwrap_err();
        assert!(error.to_string().contains("capsule length"), "{error}");
    }
    assert!(Shape::Box { lengths: [0.0, 1.0, 2.0] }.validate().is_ok());
}

#[test]
fn a_missing_vertex_is_named() {
    let result = Mesh::new(vec![Point::default(); 2], vec![[0, 1, 2]]);
    assert!(matches!(result, Err(Error::Index { triangle: 0, index: 2, count: 2 })));
}

#[test]
fn repeated_vertices_and_triangles_are_merged() {
    let sliver = vec![[Point::repeat(-0.0), Point::repeat(0.0), point([1.0, 0.0, 0.0])]];
    let mesh = mesh(&[cube(0.0, 1.0), inverted(cube(0.0, 1.0)), sliver].concat());
    assert_eq!((mesh.vertices().len(), mesh.triangles().len(), mesh.part_points().len()), (8, 12, 1));
    assert!(mesh.is_closed() && mesh.contains(Point::repeat(0.5)));
}

#[test]
fn rays_through_edges_and_vertices_count_once() {
    let tip = |axis: usize, sign: f64| point([0, 1, 2].map(|other| if other == axis { sign } else { 0.0 }));
    let octants = (0..8).map(|bits| [0, 1, 2].map(|axis| tip(axis, [1.0, -1.0][bits >> axis & 1])));
    let octahedron = mesh(&octants.collect::<Vec<_>>());
    for index in 0..9 * 9 * 9 {
        let at = [index % 9, index / 9 % 9, index / 81].map(|step| f64::from(step - 4) / 4.0);
        let size: f64 = at.iter().map(|value| value.abs()).sum();
        assert!(size == 1.0 || octahedron.contains(point(at)) == (size < 1.0), "{at:?}");
    }
}

#[test]
fn an_open_part_is_only_its_surface() {
    let mesh = mesh(&[&cube(0.0, 1.0)[1..], &cube(2.0, 3.0)].concat());
    assert!(!mesh.is_closed());
    assert_eq!(mesh.part_points().len(), 2);
    assert_eq!(diagonal(&mesh, [0.5, 1.5, 2.5]), [false, false, true]);
}

#[test]
fn a_part_within_another_is_solid_unless_it_faces_inward() {
    assert_eq!(diagonal(&mesh(&[cube(0.0, 9.0), cube(2.0, 7.0)].concat()), [1.0, 4.0]), [true, true]);
    let island = mesh(&[cube(0.0, 9.0), inverted(cube(2.0, 7.0)), cube(4.0, 5.0)].concat());
    assert_eq!(diagonal(&island, [1.0, 3.0, 4.5]), [true, false, true]);
}

#[test]
fn an_inverted_part_that_sticks_out_is_no_cavity() {
    let mesh = mesh(&[cube(0.0, 9.0), inverted(cube(7.0, 11.0))].concat());
    assert_eq!(diagonal(&mesh, [1.0, 8.0, 10.0]), [true; 3]);
}

#[test]
fn a_fin_leaves_its_part_solid() {
    let fin = quad([[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.5, 2.0], [0.0, 0.5, 2.0]].map(point));
    let mesh = mesh(&[&cube(0.0, 1.0)[..], &fin].concat());
    assert!(!mesh.is_closed() && mesh.contains(point([0.5, 0.2, 0.5])));
    assert!(!mesh.contains(point([0.5, 0.2, 1.1])));
}

#[test]
fn a_tube_keeps_its_bore() {
    let tube = mesh(&tube(1.0, 2.0, 3.0));
    assert!(
        tube.is_closed() && tube.contains(point([1.5, 0.0, 1.0])) && !tube.contains(point([0.0, 0.0, 1.0]))
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    /// On so coarse a lattice, they overlap and share vertices, edges and whole faces.
    #[test]
    fn two_boxes_form_a_union_however_they_are_wound(
        boxes in [[[0..2u8, 0..2, 0..2], [1..3, 1..3, 1..3]], [[0..2u8, 0..2, 0..2], [1..3, 1..3, 1..3]]],
        flips in any::<[bool; 24]>(),
    ) {
        let boxes = boxes.map(|[low, size]| [low, [0, 1, 2].map(|axis| low[axis] + size[axis])].map(|at| at.map(f64::from)));
        let faces = boxes.iter().flat_map(|&[low, high]| cuboid(low, high));
        let faces: Vec<_> = faces.zip(flips).map(|([a, b, c], flip)| if flip { [a, c, b] } else { [a, b, c] }).collect();
        let mesh = mesh(&faces);
        for index in 0..27 {
            let at = [index % 3, index / 3 % 3, index / 9].map(|step| f64::from(step) + 0.5);
            let expected = boxes.iter().any(|[low, high]| (0..3).all(|axis| (low[axis]..high[axis]).contains(&at[axis])));
            prop_assert_eq!(mesh.contains(point(at)), expected, "{:?}", at);
        }
    }
}
