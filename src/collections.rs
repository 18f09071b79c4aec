//! Ways to collect and sort that add little to the page.

pub trait Gather: Iterator + Sized {
    /// Like `collect`, which for a B-tree sorts first and so adds 4 KB to the page for each item type.
    fn gather<Collection: Default + Extend<Self::Item>>(self) -> Collection {
        let mut collection = Collection::default();
        collection.extend(self);
        collection
    }

    /// A heap sort. The standard one is faster, but adds 3 KB for each item type.
    fn sorted(self) -> Vec<Self::Item>
    where
        Self::Item: Ord,
    {
        std::collections::BinaryHeap::from(Vec::from_iter(self)).into_sorted_vec()
    }
}

impl<Items: Iterator> Gather for Items {}
