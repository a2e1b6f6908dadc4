//! Serialises lists of numbers as their bytes, which is one copy instead of a call for each number.
//! They are only ever read by the same build.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

pub fn serialize<T: Pod, S: Serializer>(lists: &[Vec<T>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lists.iter().map(|list| Bytes(bytemuck::cast_slice(list))))
}

pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<Vec<T>>, D::Error> {
    Ok(Vec::<&[u8]>::deserialize(deserializer)?.into_iter().map(bytemuck::pod_collect_to_vec).collect())
}
