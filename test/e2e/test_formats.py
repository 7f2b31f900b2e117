"""What each format makes of known results."""

import csv
import io
import re
import shutil
import unittest
from html.parser import HTMLParser

from harness import strict_json
from result_files import ReportCase, change, comparison, entry, failed, metric, skipped, warned

AWKWARD = [
    "</script><b>",
    "a|b",
    "a\\|b",
    "`x``y`",
    "*a*_b_",
    "@team #1",
    "[x](y)",
    "![i](j)",
    "www.example.com",
    "&amp; $x$ ~~y~~",
]


class Text(ReportCase):
    def test_table(self):
        counted = {"events": metric([[3], [4], [5]], "#", score=12, count=3)}
        text = self.render(
            "text",
            [
                entry("S.日本", params={"n": "10"}, secondaryMetrics=counted, extras={"label": "hot"}),
                entry("S.a\x1b[2J", [[0.00002]], threads=2),
                failed("S.bad", "SIGSEGV"),
                failed("S.cut", "timeout", [[5, 7]]),
            ],
        )
        self.assertEqual(
            text.splitlines(),
            [
                "Benchmark      (n)  Mode  Threads  Cnt     Score    Error  Units  Note                Fork error",
                "S.a\\x1b[2J     N/A  avgt        2       2.00e-05           ns/op",
                "S.bad          N/A  avgt        1         failed           ns/op",
                "S.cut          N/A  avgt        1    2     6.000           ns/op  incomplete: failed",
                "S.日本          10  avgt        1    6    20.000 ± 25.269  ns/op  hot                    ±286.5%",
                "S.日本:events   10  avgt        1    3    12.000               #",
                "",
                "Failed",
                "  S.bad (avgt) failed in fork 2 (setup): SIGSEGV",
                "  S.cut (avgt) failed in fork 2 (setup): timeout",
            ],
        )

    def test_warnings_share_their_advice_and_long_lists_are_cut(self):
        rows = [warned(f"S.b{i:02}", "not-steady", f"drifts by {i}%\nWarm up for longer.") for i in range(30)]
        text = self.render("text", rows)
        self.assertIn("Warning: not-steady\n  S.b00 (avgt): drifts by 0%\n", text)
        self.assertTrue(text.endswith("  and 22 more\n  Warm up for longer.\n"))

    def test_a_warning_about_every_run_is_said_once(self):
        text = self.render("text", [warned(name, "not-forked", "no fork\nUse -f 1.") for name in "abc"])
        self.assertTrue(text.endswith("Warning: not-forked\n  all 3 runs: no fork\n  Use -f 1.\n"))

    def test_profiles_keep_their_lines(self):
        profiles = [{"profiler": "stack", "report": "90%  hot\n  \x1bcold\n"}]
        text = self.render("text", [entry("a", extras={"profiles": profiles})])
        self.assertIn("stack\n  90%  hot\n    \\x1bcold\n", text)

    def test_unrelated_parameters_do_not_multiply_the_size(self):
        text = self.render("text", [entry(f"b{i}", params={f"p{i}": "1"}) for i in range(1000)])
        self.assertIn("p999=1", text)
        self.assertLess(len(text), 100 * 1000)

    def test_comparison(self):
        other = {"benchmark": "S.old", "mode": "avgt"}
        rows = change("S.a", "unresolved", 0.019, note="leans slower"), change("S.new", "slower", 0.318, base=other)
        self.assertEqual(
            self.render("text", comparison(*rows, removed=[{"benchmark": "S.gone", "mode": "ss"}])).splitlines(),
            [
                "Benchmark      Mode  Pairs     Base      New  Units  Change      99% interval  Verdict",
                "S.old → S.new  avgt      3  100.000  131.800  ns/op  +31.8%  [+31.3%, +32.3%]  slower",
                "S.a            avgt      3  100.000  101.900  ns/op  +1.90%  [+1.40%, +2.40%]  unresolved",
                "",
                "Unresolved",
                "  S.a (avgt): leans slower",
                "",
                "Removed",
                "  S.gone (ss)",
                "",
                "base.so → new.so: 1 slower, 1 unresolved, 1 removed (threshold 2%)",
            ],
        )


class EveryFormat(ReportCase):
    FORMS = ["text", "json", "csv", "scsv", "latex", "markdown", "html"]

    def test_failures_and_skips_are_visible(self):
        rows = [failed("a", "SIGSEGV"), failed("b", "SIGBUS", [[1, 2]]), skipped("c", "no AVX512")]
        for form in [*self.FORMS, "gbench"]:
            text = self.render(form, rows)
            for cause in "SIGSEGV", "SIGBUS", "no AVX512":
                self.assertIn(cause, text, form)

    def test_a_comparison_shows_failures_and_what_has_no_partner(self):
        lone = {side: [{"benchmark": f"only{side}", "mode": "avgt"}] for side in ("added", "removed")}
        report = comparison(change("a", "failed", 0, note="SIGSEGV", failedSide="new"), **lone)
        for form in self.FORMS:
            text = self.render(form, report)
            for part in "SIGSEGV", "onlyadded", "onlyremoved":
                self.assertIn(part, text, form)


class Json(ReportCase):
    def test_is_strict_and_text_round_trips(self):
        name = 'q"\\\n\x1b\0日本🙂'
        odd = {label: metric([], "#", score=label) for label in ("NaN", "+INF", "-INF")}
        (read,) = strict_json(self.render("json", [entry(name, [[5]], params={name: name}, secondaryMetrics=odd)]))
        self.assertEqual((read["benchmark"], read["params"]), (name, {name: name}))
        self.assertEqual([repr(read["primaryMetric"][key]) for key in ("score", "scoreError")], ["5.0", "'NaN'"])
        for label, secondary in read["secondaryMetrics"].items():
            self.assertEqual(secondary["score"], label)

    def test_a_run_that_measured_nothing_has_what_dashboards_need(self):
        (read,) = strict_json(self.render("json", [{**failed("a", "crashed"), "mode": "sample"}]))
        primary = read["primaryMetric"]
        self.assertEqual((primary["score"], primary["rawData"], primary["rawDataHistogram"]), ("NaN", [], []))
        self.assertEqual(read["secondaryMetrics"], {})
        self.assertNotIn("params", read)


class Csv(ReportCase):
    def rows(self, content, form="csv"):
        text = io.StringIO(self.render(form, content), newline="")
        return list(csv.DictReader(text, delimiter="," if form == "csv" else ";", strict=True))

    def test_keeps_every_column_and_digit(self):
        late = {"bytes": metric([[1234567890123.4568]], "B")}
        run = [entry("a", [[1.2345678901234567e-9]]), entry("b", params={"n": 'x,;"\ny'}, secondaryMetrics=late)]
        for form in "csv", "scsv":
            first, second, counter = self.rows(run, form)
            jmh = ["Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit", "Param: n"]
            self.assertEqual(list(first)[:8], jmh)
            self.assertEqual((float(first["Score"]), first["Param: n"]), (1.2345678901234567e-9, ""))
            self.assertEqual(second["Param: n"], 'x,;"\ny')
            self.assertEqual((counter["Benchmark"], float(counter["Score"])), ("b:bytes", 1234567890123.4568))

    def test_formulas_stay_text_and_numbers_stay_numbers(self):
        for text in "=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "'quoted":
            (row,) = self.rows([entry(text, unit=text, params={"p": text, "q": "-1.5"}, extras={"label": text})])
            self.assertEqual({row[key] for key in ("Benchmark", "Unit", "Param: p", "Label")}, {"'" + text})
            self.assertEqual(row["Param: q"], "-1.5")

    def test_comparison(self):
        (row,) = self.rows(comparison(change("=a", "faster", -0.25)))
        cells = [row[key] for key in ("Benchmark", "Verdict", "Change", "New Score")]
        self.assertEqual(cells, ["'=a", "faster", "-0.25", "75"])


class Rendered(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


class Markdown(ReportCase):
    @unittest.skipUnless(shutil.which("cmark-gfm"), "needs cmark-gfm")
    def test_names_stay_text_when_rendered(self):
        self.render("markdown", [{**failed(name, name), "params": {"p": name}} for name in AWKWARD])
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        page = Rendered(self.execute("cmark-gfm", "--unsafe", *extensions, "out.markdown").stdout)
        self.assertEqual(page.tags, {"table", "thead", "tbody", "tr", "th", "td", "code", "h4", "ul", "li"})
        for name in AWKWARD:
            self.assertEqual(page.text.count(name), 5, name)

    def test_a_comparison_leads_with_its_summary_and_folds_only_quiet_rows(self):
        rows = [change(f"{verdict}{i}", verdict, 0.1) for verdict in ("same", "slower") for i in range(30)]
        shown, folded = self.render("markdown", comparison(*rows)).split("<details>")
        self.assertTrue(shown.startswith("### base.so → new.so: 30 slower, 30 same"))
        self.assertEqual((shown.count("| **slower** |"), folded.count("| same |")), (30, 30))


class Latex(ReportCase):
    def test_special_characters_are_escaped(self):
        text = self.render("latex", [entry("\\input{x}_&%$#^~", params={"a": "1"}), entry("b", params={"c": "2"})])
        self.assertIn(r"\textbackslash{}input\{x\}\_\&\%\$\#\textasciicircum{}\textasciitilde{}", text)
        self.assertTrue(text.isascii())
        columns = len(re.match(r"\\begin\{tabular\}\{(\w+)\}", text)[1])
        rows = [line for line in text.splitlines() if line.endswith("\\\\")]
        self.assertEqual([row.count(" & ") + 1 for row in rows], [columns] * 3)
