//! A smaller way to fill a B-tree.

pub trait Gather: Iterator + Sized {
    /// Like `collect`, which for a B-tree sorts first and so adds 4 KB to the page for each item type.
    fn gather<Collection: Default + Extend<Self::Item>>(self) -> Collection {
        let mut collection = Collection::default();
        collection.extend(self);
        collection
    }
}

impl<Items: Iterator> Gather for Items {}
