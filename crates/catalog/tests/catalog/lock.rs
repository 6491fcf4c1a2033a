//! The built-in catalog against the lock of names and shapes.

use catalog::{Inventory, Lock};
use cfn_model::Catalog;

#[test]
fn the_catalog_serves_exactly_what_is_locked() {
    let (catalog, mut lock) = (Catalog::builtin(), Lock::decode(include_bytes!("../../data/shapes.lock.zst")).unwrap());
    let mut changes = Vec::new();
    for type_name in catalog.type_names() {
        let served = Inventory::of(&catalog.build(type_name).unwrap().unwrap());
        let locked = lock.0.remove(type_name).unwrap_or_default();
        if locked != served {
            changes.extend(locked.changes_to(&served));
        }
    }
    changes.extend(lock.0.values().flat_map(|locked| locked.changes_to(&Inventory::default())));
    let (breaks, additions): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.breaks);
    let lines = |changes: &[&catalog::Change]| changes.iter().map(|change| format!("{change}\n")).collect::<String>();
    assert!(breaks.is_empty(), "users' configurations or states would break:\n{}", lines(&breaks));
    assert!(additions.is_empty(), "run `cargo xtask catalog` to lock these too:\n{}", lines(&additions));
}
