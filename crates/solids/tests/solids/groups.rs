//! Bounding spheres and clusters.

use proptest::collection::vec;
use proptest::prelude::*;
use solids::{Sphere, cluster, enclosing_sphere};

use crate::{Point, point, seeded};

fn spheres() -> impl Strategy<Value = Vec<Sphere>> {
    let sphere = ([-1.0..1.0, -1.0..1.0, -1.0..1.0], 0.0..0.5);
    vec(sphere.prop_map(|(centre, radius)| Sphere { centre: point(centre), radius }), 0..80)
}

#[test]
fn separate_clumps_become_separate_groups() {
    let sphere = |index: u32| Sphere {
        centre: point([f64::from(index % 2), f64::from(index / 2 % 2), 0.001 * f64::from(index)]),
        radius: 0.01,
    };
    let groups = cluster(&(0..64).map(sphere).collect::<Vec<_>>(), 16);
    assert_eq!(groups.iter().filter(|group| enclosing_sphere(group).radius < 0.05).count(), 4);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_enclosing_sphere_holds_all_and_is_nearly_the_least(mut spheres in spheres(), split in 0.0..3.0) {
        // These two span a sphere of radius 3 that holds the others.
        let axis = Point::new(0.6, 0.0, 0.8);
        spheres.push(Sphere { centre: axis * split, radius: 3.0 - split });
        spheres.push(Sphere { centre: axis * (split - 3.0), radius: split });
        let bound = enclosing_sphere(&spheres);
        prop_assert!(spheres.iter().all(|sphere| (sphere.centre - bound.centre).norm() + sphere.radius <= bound.radius));
        prop_assert!(bound.radius < 3.03);
    }

    #[test]
    fn clusters_are_the_fewest_and_lose_no_sphere(spheres in spheres(), most in 1..20usize) {
        let groups = cluster(&spheres, most);
        prop_assert_eq!(groups.len(), spheres.len().div_ceil(most));
        prop_assert!(groups.iter().all(|group| (1..=most).contains(&group.len())));
        let members = groups.concat();
        prop_assert!(members.len() == spheres.len() && spheres.iter().all(|sphere| members.contains(sphere)));
    }
}
