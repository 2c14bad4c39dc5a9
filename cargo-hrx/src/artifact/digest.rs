//! The hash that ties a split program's wrappers to their objects.
//!
//! The manifests say which objects a program needs, but not under which wrapper's index. Another build can
//! have the same objects in another order, so a split records the order in the marker.

use hrx_build::__private::sha256;

/// Of one target's objects, given as a wrapper's index and the object's hash, in the wrappers' order.
pub(super) fn of_objects<'a>(objects: impl Iterator<Item = (u32, &'a str)>) -> String {
    let listing: String = objects
        .map(|(index, hash)| format!("{index} {hash}\n"))
        .collect();
    sha256(listing.as_bytes())
}
