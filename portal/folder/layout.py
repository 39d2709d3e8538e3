"""The folder's files, their columns, and the other spellings that headers and choices may have."""

from dataclasses import dataclass

from portal.core.tables import Limits, fold

Spellings = dict[str, tuple[str, ...]]

LIMITS = Limits(megabytes=500, rows=10_000_000)

USER = ("username", "user id", "student id", "用户名", "学号", "用户", "student")
RESOURCE = ("resource id", "item", "item id", "资源", "资源编号")
TIME = ("timestamp", "date", "datetime", "时间", "日期")
TERM = ("semester", "学期")
COURSE = ("course code", "课程", "课程代码")


@dataclass(frozen=True)
class Layout:
    required: tuple[str, ...]
    columns: Spellings


FILES = {
    "resources": Layout(
        ("id", "title"),
        {
            "id": ("resource", *RESOURCE, "course id", "course index", "编号"),
            "title": ("name", "标题", "名称", "课程名称"),
            "description": ("summary", "abstract", "简介", "描述"),
            "type": ("类型",),
            "subject": ("category", "学科", "分类"),
            "tags": ("keywords", "标签", "关键词"),
            "level": ("difficulty", "难度"),
            "language": ("语言",),
            "licence": ("license", "许可"),
            "url": ("link", "链接", "网址"),
            "file": ("文件",),
            "page": ("body", "正文"),
            "owner": ("teacher", "教师", "上传者"),
            "visibility": ("可见范围",),
            "published": ("上传时间",),
            "release": ("发布时间",),
        },
    ),
    "users": Layout(
        ("username",),
        {
            "username": ("user", *USER),
            "name": ("full name", "姓名"),
            "email": ("email address", "邮箱", "电子邮件"),
            "role": ("角色",),
            "major": ("专业",),
            "year": ("年级",),
            "joined": ("注册时间",),
            "status": ("状态",),
            "interests": ("兴趣",),
            "goals": ("学习目标",),
        },
    ),
    "events": Layout(
        ("user", "resource"),
        {"user": USER, "resource": RESOURCE, "action": ("event", "行为", "操作"), "time": TIME},
    ),
    "ratings": Layout(
        ("user", "resource", "rating"),
        {
            "user": USER,
            "resource": RESOURCE,
            "rating": ("stars", "score", "评分"),
            "time": TIME,
            "review": ("comment", "评论"),
        },
    ),
    "trust": Layout(("user", "trusts"), {"user": USER, "trusts": ("trusted", "信任"), "weight": ("权重",)}),
    "groups": Layout(("group", "user"), {"group": ("group id", "小组"), "user": USER, "name": ("名称",)}),
    "courses": Layout(
        ("course",),
        {"course": ("code", *COURSE), "term": TERM, "name": ("title", "名称"), "description": ("简介",)},
    ),
    "enrolments": Layout(
        ("course", "user"), {"course": COURSE, "term": TERM, "user": USER, "role": ("角色",)}
    ),
    "sections": Layout(
        ("course", "section", "resource"),
        {"course": COURSE, "term": TERM, "section": ("章节",), "resource": RESOURCE},
    ),
}

# In the order of the engine's actions.
ACTIONS: Spellings = {
    "view": ("viewed", "open", "click", "浏览", "查看"),
    "favourite": ("favorite", "favourited", "favorited", "收藏"),
    "plan": ("planned", "计划"),
    "complete": ("completed", "完成"),
}
# From the easiest.
LEVELS: Spellings = {
    "introductory": ("beginner", "basic", "easy", "入门", "初级", "简单", "简单(初级)"),
    "intermediate": ("medium", "中级", "进阶", "普通(中级)"),
    "advanced": ("hard", "高级", "难", "难(高级)"),
}
TYPES: Spellings = {
    "material": ("course material", "lecture", "课程资料", "课件"),
    "tool": ("tools", "工具"),
    "exercise": ("exercises", "exercises and tests", "test", "quiz", "习题", "习题与测试"),
    "training": ("practical training", "lab", "实训"),
    "paper": ("research paper", "research papers", "论文", "研究论文"),
    "case": ("multimedia case", "multimedia cases", "video", "案例", "多媒体案例"),
}
LANGUAGES: Spellings = {
    "en": ("english", "en-gb", "en-us", "英语", "英文"),
    "zh": ("chinese", "zh-cn", "zh-hans", "zh-hant", "zh-tw", "中文", "汉语"),
}
ROLES: Spellings = {"student": ("学生",), "teacher": ("教师", "老师"), "admin": ("管理员",)}
STATUSES: Spellings = {
    "active": ("enrolled", "正常", "在读", "在职"),
    "suspended": ("inactive", "withdrawn", "停用", "退学"),
}
VISIBILITIES: Spellings = {"private": ("私有",), "campus": ("校内",), "public": ("公开",)}
# What stands in the first cell of the sum under a table.
TOTALS = {"total", "totals", "合计", "总计"}


def by_spelling(choices: Spellings) -> dict[str, str]:
    return {fold(spelling): choice for choice, others in choices.items() for spelling in (choice, *others)}
