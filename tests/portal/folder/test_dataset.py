import subprocess
import sys

import pytest

from portal.core.errors import Invalid
from portal.folder.dataset import load_dataset
from recommender.engine.data import NONE, Action
from tests.portal.folder.folders import write


def load(folder, **files):
    return load_dataset(write(folder, **files))


def test_listed_ids_come_first_and_placeholders_follow(tmp_path):
    loaded = load(
        tmp_path,
        resources="id,title,level,owner\n007,Loops,Advanced,lee\n",
        users="username,major\n00123,Finance\n",
        events="user,resource\n123,7\n00123,007\n",
        groups="group,user\ng,123\ng,123\ng,bo\n",
    )
    assert (loaded.users, loaded.resources) == (["00123", "lee", "123", "bo"], ["007", "7"])
    assert loaded.data.catalogue.level.tolist() == [2, NONE]
    assert loaded.data.catalogue.owner.tolist() == [1, NONE]
    assert loaded.data.profiles.major.tolist() == [0, NONE, NONE, NONE]
    assert (loaded.groups, loaded.data.groups.user.tolist()) == (["g"], [2, 3])


def test_events_are_put_in_order_of_time_and_repeats_are_kept(tmp_path):
    lines = "user,resource,action,time\na,x,完成,2024-03-01\na,x,,2024-01-01\na,x,view,2024-01-01\n"
    assert load(tmp_path, events=lines).data.events.action.tolist() == [
        Action.VIEW,
        Action.VIEW,
        Action.COMPLETE,
    ]


def test_the_latest_rating_of_a_pair_counts_and_the_scale_comes_from_the_data(tmp_path):
    lines = "user,resource,rating,time\na,x,4,2024-03-01\na,x,2,2024-01-01\nb,x,0.5,2024-01-01\n"
    loaded = load(tmp_path, ratings=lines)
    assert (loaded.data.ratings.value.tolist(), loaded.data.scale) == ([0.5, 4], (0.5, 4))
    assert "replaced" in loaded.notices[0]


def test_trust_in_oneself_and_distrust_are_skipped(tmp_path):
    trust = load(tmp_path, trust="user,trusts,weight\na,a,1\na,b,\nb,a,-1\n").data.trust
    assert (trust.user.tolist(), trust.trusted.tolist(), trust.weight.tolist()) == ([0], [1], [1])


def test_resources_and_goals_on_one_topic_share_terms(tmp_path):
    data = load(
        tmp_path,
        resources="id,title,subject\n1,Sorting algorithms,Computing\n2,Bond prices,Finance > Bonds\n",
        users="username,goals,interests\na,learn to sort,finance\n",
    ).data
    assert (data.profiles.goals @ data.catalogue.terms.T).toarray().tolist() == [[2, 0]]
    assert data.profiles.subjects.toarray().tolist() == [[0, 1]]


def test_ignored_files_and_columns_get_a_notice(tmp_path):
    notices = load(tmp_path, events="user,resource,device\na,x,phone\n", rating="user\n").notices
    assert "rating.csv" in notices[0]
    assert "device" in notices[1]


def test_an_unknown_action_is_refused_by_file_row_and_column(tmp_path):
    with pytest.raises(Invalid, match=r"events.csv, row 3, column action: “buy” is not one of: view"):
        load(tmp_path, events="user,resource,action\na,x,view\na,x,buy\n")


def test_a_folder_without_data_files_is_refused(tmp_path):
    with pytest.raises(Invalid, match="holds none of these files"):
        load(tmp_path)


def test_a_run_without_text_loads_neither_django_nor_the_analyser(tmp_path):
    (tmp_path / "resources.csv").write_text("id,title\n1,Loops\n")
    code = (
        "import sys, pathlib; from portal.folder.dataset import load_dataset;"
        "load_dataset(pathlib.Path(sys.argv[1]), text=False);"
        "print({'django', 'search.analyser'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).strip() == "set()"


def test_a_student_is_linked_to_the_resources_of_their_courses(tmp_path):
    data = load(
        tmp_path,
        enrolments="course,term,user\nCS101,Spring,a\nCS101,Autumn,b\n",
        sections="course,term,section,resource\nCS101,Spring,Week 1,x\nCS101,Spring,Week 2,x\n",
    ).data
    assert data.profiles.enrolled.toarray().tolist() == [[1], [0]]


def test_a_resource_listed_twice_is_read_once_but_two_with_one_id_are_refused(tmp_path):
    loaded = load(tmp_path, resources="id,title,subject\n1,Loops,Python\n1,Loops,C\n2,Sets,Maths\n")
    assert (loaded.resources, loaded.data.catalogue.subject.tolist()) == (["1", "2"], [0, 1])
    assert "repeat an earlier one: 1" in loaded.notices[0]
    with pytest.raises(Invalid, match=r"row 4, column id: “1” is already in row 2"):
        load(tmp_path, resources="id,title\n1,Loops\n1,Loops\n1,Sets\n")
