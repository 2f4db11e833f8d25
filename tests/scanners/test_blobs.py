from scanners import blobs
from scanners.blobs import BlobCache, Reading


class Lengths:
    name = "lengths"

    def __init__(self):
        self.batches = []

    def view(self, blob):
        return "text" if blob.path.endswith(".txt") else None

    def read(self, files):
        self.batches.append([file.path for file in files])
        return [Reading((len(file.data),), text_length=10_000) for file in files]


def test_files_are_read_in_batches_and_a_full_cache_forgets_the_oldest(work_tree, monkeypatch):
    monkeypatch.setattr(blobs, "BATCH_FILES", 2)
    entries = work_tree.repository.tree(work_tree.commit({"a.txt": "a", "b.txt": "bb", "c.txt": "ccc"}))
    cache, scanner = BlobCache(capacity=25_000), Lengths()
    for _ in range(2):
        readings = cache.scan(scanner, work_tree.repository, entries)
        assert {blob.path: each.found for blob, each in readings.items()} == {
            "a.txt": (1,),
            "b.txt": (2,),
            "c.txt": (3,),
        }
    assert scanner.batches == [["a.txt", "b.txt"], ["c.txt"], ["a.txt"]]
