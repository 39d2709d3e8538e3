import shutil
import threading

import pytest
from whoosh import index, query

from search.engine.documents import Document
from search.engine.folders import LAYOUT, Indexes
from search.engine.keeper import MOST_PENDING, Keeper, rebuild
from tests.search.engine.library import Library


def size_of(library):
    return sum(path.stat().st_size for path in library.indexes.root.rglob("*"))


def test_whoosh_itself_reads_the_index(tmp_path):
    library = Library(tmp_path, "Heat", "Light", "Heat and light")
    with index.open_dir(str(library.indexes.current())).searcher() as searcher:
        assert len(list(searcher.docs_for_query(query.Term("terms", "heat")))) == 2


def test_after_a_thousand_edits_the_index_is_within_three_times_a_fresh_one(tmp_path):
    def edition(id_, number):
        return Document(id_, f"Notes {id_}", f"edition {number} of the notes on heat and light")

    library = Library(tmp_path, *(edition(id_, 0) for id_ in range(1, 41)))
    largest = 0
    for number in range(1000):
        library.put(edition(number * 7 % 30 + 1, number))
        if number % 10 == 9:
            library.catch_up()
            largest = max(largest, size_of(library))
    assert sorted(library.ids("notes")) == list(range(1, 41))
    rebuild(library.indexes, library)
    assert largest <= 3 * size_of(library)


def delete(path):
    path.unlink()


def cut_short(path):
    path.write_bytes(path.read_bytes()[:20])


def scramble(path):
    path.write_bytes(path.read_bytes()[::-1])


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("harm", [delete, cut_short, scramble])
@pytest.mark.parametrize("pattern", ["*.trm", "*.pst", "*.npz", "*.toc", "current"])
def test_a_damaged_index_heals_itself(tmp_path, pattern, harm, restarts):
    library = Library(tmp_path, "Heat", "Light")
    assert library.find("heat") == ["Heat"]
    harm(next(tmp_path.rglob(pattern)))
    if restarts:
        library.indexes = Indexes(tmp_path)
        library.keeper = Keeper(library.indexes, library)
    assert library.find("light") in ([], ["Light"])
    library.put(Document(3, "Light and heat"))
    library.catch_up()
    assert library.find("light") == ["Light", "Light and heat"]
    assert library.indexes.snapshot().is_whole


def test_an_index_whose_folder_is_deleted_comes_back(tmp_path):
    library = Library(tmp_path / "index", "Heat")
    assert library.find("heat") == ["Heat"]
    shutil.rmtree(tmp_path / "index")
    library.put(Document(2, "More heat"))
    library.catch_up()
    assert sorted(library.ids("heat")) == [1, 2]


def test_an_outdated_index_serves_and_takes_changes_until_its_rebuild_is_done(tmp_path):
    library = Library(tmp_path, "Heat")
    library.indexes.publish(library.indexes.current().rename(tmp_path / f"{LAYOUT}-0-old"))
    library.catch_up()
    assert library.keeper.wants_rebuild

    def meanwhile(documents, total):
        yield from documents
        library.put(Document(2, "More heat"))
        library.catch_up()
        assert sorted(library.ids("heat")) == [1, 2]

    assert rebuild(library.indexes, library, reuse=True, progress=meanwhile) == 2
    assert sorted(library.ids("heat")) == [1, 2]
    library.catch_up()
    assert not library.keeper.wants_rebuild
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == [library.indexes.current()]


def test_a_bulk_import_is_left_to_a_rebuild_and_holds_up_no_fresh_change(tmp_path):
    library = Library(tmp_path)
    for id_ in range(1, MOST_PENDING + 2):
        library.put(Document(id_, "Imported"))
    library.catch_up()
    library.put(Document(9000, "Fresh"))
    library.catch_up()
    assert library.find("fresh") == ["Fresh"]
    assert library.keeper.wants_rebuild
    rebuild(library.indexes, library, reuse=True)
    library.catch_up()
    assert len(library.ids("imported")) == MOST_PENDING + 1
    assert not library.keeper.wants_rebuild


def test_a_rebuild_can_keep_large_segments_as_they_are(tmp_path, monkeypatch):
    monkeypatch.setattr("search.engine.writer.FULL", 4000)
    library = Library(tmp_path, Document(0, "Book", pages=[(1, "word " * 1001)]))
    [large] = library.indexes.snapshot().segments
    library.put(Document(2, "Leaflet", "word"))
    rebuild(library.indexes, library, reuse=True)
    assert library.indexes.snapshot().segments[0] is large
    assert sorted(library.ids("word")) == [1, 2]


def test_readers_beside_the_writer_always_see_each_document_once(tmp_path):
    library = Library(tmp_path, *["Heat"] * 5)
    seen, done = [], threading.Event()

    def read():
        while not done.wait(0.001):
            snapshot = library.indexes.snapshot()
            seen.append(sorted(snapshot.ids[snapshot.rows_with((("heat", 0),))].tolist()))

    readers = [threading.Thread(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    for number in range(30):
        library.put(Document(number % 5 + 1, f"Heat {number}"))
        library.catch_up()
    done.set()
    for reader in readers:
        reader.join()
    assert seen
    assert all(ids == [1, 2, 3, 4, 5] for ids in seen)
