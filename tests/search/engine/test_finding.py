import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.engine.completions import completed, titled_like
from search.engine.corrections import correct
from search.engine.documents import DESCRIPTION, Document
from search.engine.offline import answer
from search.engine.query import parse
from search.engine.snippets import Highlighter, best_passages
from tests.search.engine.library import STARTER, Library

TITLES = [
    *("机器学习导论", "二叉树", "数据的结构", "C 语言程序设计", "高等数学（上）", "银行会计", "绿色金融"),
    *("Modern C++", "C# in depth", "R for statistics", ".NET services", "IT service management"),
    *("CS 101", "CS 102", "Python", "The café economy", "Vue.js basics", "Week 1: TCP/IP", "Week 2: TCP/IP"),
    *("Graph theory", "Computer graphics", "To be or not to be", "Thermodynamics", "HTML for beginners"),
]
DISTRACTORS = [
    *("CS61C", "React in action"),
    Document(0, "Poetry", labels=["张三"]),
    Document(0, "Fishing", "Cast the net where it is deep. It is what it is: vitamin c helps, in week 1."),
    Document(
        0, "Networks", "Week after week: TCP, IP, TCP over IP, and 1 more week of TCP/IP. 101 ideas in CS."
    ),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("index"), *TITLES, *DISTRACTORS)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        *[
            (typed, "机器学习导论")
            for typed in ("学习", "機器學習", "jiqixuexi", "ji qi xue xi", "xuexi", "jqxx")
        ],
        ("machine learning", "机器学习导论"),
        ("树", "二叉树"),
        ("数据结构", "数据的结构"),
        ("C语言", "C 语言程序设计"),
        ("高数", "高等数学（上）"),
        ("yinhang", "银行会计"),
        ("lvse", "绿色金融"),
        ("C", "C 语言程序设计"),
        ("C++", "Modern C++"),
        ("c++17", "Modern C++"),
        ("C#", "C# in depth"),
        ("R", "R for statistics"),
        (".NET", ".NET services"),
        ("IT", "IT service management"),
        ("it", "IT service management"),
        ("CS101", "CS 101"),
        ("cs 101", "CS 101"),
        ("Ｐｙｔｈｏｎ", "Python"),
        ("python3", "Python"),
        ("html5", "HTML for beginners"),
        ("cafe", "The café economy"),
        ("vuejs", "Vue.js basics"),
        ("Week 1: TCP/IP", "Week 1: TCP/IP"),
        ("to be or not to be", "To be or not to be"),
        ("reactjs", "React in action"),
        ("zhangsan", "Poetry"),
        ("thermo", "Thermodynamics"),
    ],
)
def test_the_resource_that_was_meant_comes_first(library, typed, first):
    assert library.find(typed)[0] == first


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("graph", {"Graph theory"}),
        ("CS101", {"CS 101"}),
        ("graph theory", {"Graph theory"}),
        ('"tcp over ip"', {"Networks"}),
        ('"ip over tcp"', set()),
        ("“器学习导”", {"机器学习导论"}),
        ('"数据结构"', set()),
        ("tcp -week", set()),
        ('tcp -"week 2" -ideas', {"Week 1: TCP/IP"}),
        ("zzzz", set()),
    ],
)
def test_hits_are_exactly_those_that_match(library, typed, found):
    assert set(library.find(typed)) == found


def test_when_no_resource_has_both_words_those_with_one_are_offered_as_partial(library):
    assert library.match("python thermodynamics").is_partial
    assert set(library.find("python thermodynamics")) == {"Python", "Thermodynamics"}
    assert not library.match("graph theory").is_partial


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text(st.characters(), max_size=6) | st.sampled_from([*'"-* (\\', *TITLES])).map("".join))
def test_no_text_is_an_error(library, typed):
    snapshot, allowed = library.view()
    query = parse(typed, STARTER)
    assert len(set(library.ids(typed))) == len(library.match(typed).rows)
    correct(snapshot, typed, query, allowed, library.titles)
    best_passages(snapshot, library.match(typed), library.match(typed).rows)
    titled_like(snapshot, typed, allowed, 5)
    completed(typed, TITLES, 5)
    assert "".join(text for text, _ in Highlighter(query).whole(typed)) == typed
    Highlighter(query).snippet(typed * 9)


def test_words_side_by_side_beat_the_same_words_apart(tmp_path):
    filler = " lorem" * 12
    near, apart = Document(0, "A", f"heat transfer{filler}"), Document(0, "B", f"heat{filler} transfer")
    assert Library(tmp_path, near, apart).find("heat transfer") == ["A", "B"]


def test_what_people_open_rises_a_little_and_no_further(tmp_path):
    library = Library(
        tmp_path, "Optics", *[Document(0, "Notes", "optics") for _ in range(2)], "Other", "Another"
    )
    assert library.ids("optics") == [1, 3, 2]
    assert library.ids("optics", {2: 1}) == library.ids("optics", {2: 10_000}) == [1, 2, 3]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pyhton", "python"),
        ("Graph thoery", "Graph theory"),
        ("termodinamics -heat", "thermodynamics -heat"),
        ("机器学系", "机器学习"),
        ("pyhton for beginers", "python for beginners"),
        ("python", None),
        ("jiqixuexi", None),
        ("qqqqqq", None),
    ],
)
def test_misspellings_are_corrected(library, typed, meant):
    snapshot, allowed = library.view()
    assert correct(snapshot, typed, parse(typed, STARTER), allowed, library.titles) == meant


@pytest.mark.parametrize(
    ("typed", "titles", "words"),
    [
        ("grap", ["Graph theory", "Computer graphics"], ["graph", "graphics"]),
        ("computer gr", ["Computer graphics"], ["computer graphics"]),
        ("机器", ["机器学习导论"], ["机器学习"]),
        ("jiqixu", ["机器学习导论"], []),
        ("jqx", ["机器学习导论"], []),
        ("cs10", ["CS 102", "CS 101"], []),
        ("vitam", [], []),
    ],
)
def test_titles_and_words_are_suggested_while_typing(library, typed, titles, words):
    snapshot, allowed = library.view()
    found = library.titles(snapshot.ids[titled_like(snapshot, typed, allowed, 5)].tolist())
    assert list(found.values()) == titles
    assert completed(typed, titles, 3) == words


def test_the_best_passage_is_found_deep_in_a_long_file(tmp_path):
    pages = [(page, "entropy and filler " * 200) for page in range(1, 300)]
    pages[249] = (250, "filler " * 1000 + "the entropy of a black hole")
    library = Library(tmp_path, Document(0, "Book", "About entropy", pages=pages))
    snapshot, _ = library.view()
    rows = library.match("entropy").rows
    [(page, start)] = best_passages(snapshot, library.match("hole entropy"), rows)
    assert page == 250
    assert "black hole" in pages[249][1][start : start + 1500]
    assert best_passages(snapshot, library.match("entropy"), rows) == [(DESCRIPTION, 0)]


@pytest.mark.parametrize(
    ("typed", "text", "marked"),
    [
        ("study graph", "Studies of graphs, not graphics", ["Studies", "graphs"]),
        ("cafe file", "A ﬁle on the Café", ["ﬁle", "Café"]),
        ("机器学习", "機器學習 is machine learning, not learning", ["機器學習", "machine learning"]),
        ("c vuejs", "C, C++, CSS and Vue.js", ["C", "Vue.js"]),
        ("cs101 .net", "CS 101, CS 1010 and ASP.NET", ["CS 101", ".NET"]),
    ],
)
def test_matches_are_marked_as_they_are_written(typed, text, marked):
    assert [part for part, is_match in Highlighter(parse(typed, STARTER)).whole(text) if is_match] == marked


def test_a_snippet_shows_where_the_words_meet():
    text = "heat " + "filler " * 100 + "heat transfer in slabs " + "filler " * 100
    snippet = "".join(part for part, _ in Highlighter(parse("heat transfer", STARTER)).snippet(text))
    assert "heat transfer in slabs" in snippet
    assert snippet.startswith("…filler ")
    assert snippet.endswith(" filler…")
    assert len(snippet) < 230


def test_offline_runs_use_the_starter_synonyms():
    documents = [Document(0, "线性代数"), Document(1, "Poetry")]
    assert answer(documents, ["linear algebra", "*", "poetry"]) == [[0], [], [1]]
    assert answer([], ["poetry"]) == [[]]
