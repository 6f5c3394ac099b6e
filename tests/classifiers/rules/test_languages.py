import unicodedata

import pytest

from classifiers.rules import asks_only_for_diagnosis, classify_by_rules

RESEARCH, PLAN, BUILD, DEBUG = (
    "research-only",
    "research-and-plan",
    "full-implementation",
    "debug-only",
)


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("在页脚添加版权信息", BUILD),
        ("上传文件时报错(见下图)", DEBUG),
        ("解释一下缓存的逻辑", RESEARCH),
        ("フッターにリンクを追加して", BUILD),
        ("검색하면 에러가 나요", DEBUG),
        ("составь план перехода на новый сервер", PLAN),
        ("อธิบายโค้ดนี้", RESEARCH),
        ("explica cómo funciona la caché", RESEARCH),
        ("o filtro não funciona", DEBUG),
        ("Bitte entferne den alten Export", BUILD),
        ("ajoute un lien dans le pied de page", BUILD),
    ],
)
def test_another_language_gets_its_scope_as_a_guess(text, scope):
    """The guess may be one that changes code, so it is never sure enough to skip the pause."""
    answer = classify_by_rules(text)

    assert answer.workflow_type == scope
    assert max(answer.confidence, answer.edit_confidence) < 0.7


@pytest.mark.parametrize("retype", [str.upper, lambda text: unicodedata.normalize("NFD", text)])
def test_case_and_the_form_of_accents_do_not_matter(retype):
    assert classify_by_rules(retype("a página não carrega")).workflow_type == DEBUG


def test_a_foreign_word_in_an_english_request_is_only_a_name():
    assert classify_by_rules("change the title of the page to 我的订单").confidence >= 0.7


@pytest.mark.parametrize(
    ("text", "only"),
    [("为什么登录失败", True), ("为什么登录失败？请修复", False), ("登录失败", False)],
)
def test_asking_only_why_is_told_from_wanting_a_fix(text, only):
    assert asks_only_for_diagnosis(text) is only
