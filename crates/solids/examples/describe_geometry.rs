//! Says what is in a mesh or a point cloud: `describe_geometry mesh|cloud FILE`.

use std::path::Path;
use std::process::ExitCode;

use solids::{Error, Mesh, read_points};

fn describe(points: impl Iterator<Item = [f64; 3]> + Clone, warnings: &[String]) {
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let values = points.clone().map(|point| point[axis]);
        if let (Some(low), Some(high)) = (values.clone().reduce(f64::min), values.reduce(f64::max)) {
            println!("{name} from {low:.6} to {high:.6} m");
        }
    }
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}

fn mesh(path: &Path) -> Result<(), Error> {
    let mesh = Mesh::from_file(path, [1.0; 3])?;
    println!("{} triangles, {}", mesh.triangles().len(), if mesh.is_closed() { "closed" } else { "open" });
    describe(mesh.vertices().iter().map(|at| [at.x, at.y, at.z]), mesh.warnings());
    Ok(())
}

fn cloud(path: &Path) -> Result<(), Error> {
    let cloud = read_points(path)?;
    println!("{} points, {} dropped", cloud.points.len(), cloud.dropped);
    describe(cloud.points.iter().map(|point| point.map(f64::from)), &cloud.warnings);
    Ok(())
}

fn main() -> ExitCode {
    let outcome = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [kind, file] if kind == "mesh" => mesh(file.as_ref()).map_err(|error| error.to_string()),
        [kind, file] if kind == "cloud" => cloud(file.as_ref()).map_err(|error| error.to_string()),
        _ => Err("usage: describe_geometry mesh|cloud FILE".into()),
    };
    outcome.inspect_err(|message| eprintln!("{message}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
