//! Fewer triangles, for display only.

use std::collections::HashMap;

use hyperframes::{Mesh, Vec3};

type Surface = (Vec<Vec3<f64>>, Vec<[u32; 3]>);

/// The greatest size that leaves the sum within `budget`, once every larger one is cut down to it.
pub(crate) fn fair_share(mut sizes: Vec<usize>, mut budget: usize) -> usize {
    sizes.sort_unstable();
    for (index, &size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - index);
        if size > share {
            return share;
        }
        budget -= size;
    }
    usize::MAX
}

/// The mesh with at most `most` triangles: itself, or with the vertices in each cube of a grid merged.
pub(crate) fn simplified(mesh: &Mesh, most: usize) -> Surface {
    let (vertices, triangles) = (mesh.vertices(), mesh.triangles());
    if triangles.len() <= most {
        return (vertices.into(), triangles.into());
    }
    let doubled_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| vertices[corner as usize]);
        (b - a).cross(c - a).norm()
    };
    // A surface has about two triangles for each cube that it passes through. The first grid is finer than
    // that, since a mesh's triangles may be crowded into a small part of it.
    let mut side = (0.25 * (triangles.iter().map(doubled_area).sum::<f64>() / most as f64).sqrt()).max(1e-6);
    let mut surface = merged(vertices, triangles, side);
    while surface.1.len() > most {
        side *= (surface.1.len() as f64 / most as f64).sqrt().clamp(1.1, 2.0);
        surface = merged(&surface.0, &surface.1, side);
    }
    surface
}

fn merged(vertices: &[Vec3<f64>], triangles: &[[u32; 3]], side: f64) -> Surface {
    let (mut cubes, mut sums) = (HashMap::new(), Vec::<(Vec3<f64>, f64)>::new());
    let merge = |&vertex: &Vec3<f64>| {
        let cube = [vertex.x, vertex.y, vertex.z].map(|part| (part / side).round() as i64);
        let index = *cubes.entry(cube).or_insert(sums.len());
        sums.resize(sums.len().max(index + 1), Default::default());
        sums[index] = (sums[index].0 + vertex, sums[index].1 + 1.0);
        index as u32
    };
    let indices: Vec<_> = vertices.iter().map(merge).collect();
    // The page draws both sides of a triangle, so the order of its corners is free.
    let renumber = |triangle: &[u32; 3]| {
        let mut corners = triangle.map(|corner| indices[corner as usize]);
        corners.sort_unstable();
        (corners[0] < corners[1] && corners[1] < corners[2]).then_some(corners)
    };
    let mut triangles: Vec<_> = triangles.iter().filter_map(renumber).collect();
    triangles.sort_unstable();
    triangles.dedup();
    (sums.into_iter().map(|(sum, count)| sum * (1.0 / count)).collect(), triangles)
}
