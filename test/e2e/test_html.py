"""The HTML report, in a real browser."""

import unittest

from browser import CHROMIUM, Browser
from result_files import ReportCase, change, comparison, entry, failed, metric, skipped, warned

HOSTILE = "</script><b><!--<script>\"'&amp;<img src=x>"
SHOWN_NAMES = "tbody:not([hidden]) tr:first-child td:first-child"


def sampled(name, bins):
    return entry(name, mode="sample", primaryMetric=metric([], rawDataHistogram=[[bins]]))


@unittest.skipUnless(CHROMIUM, "needs Chromium")
class Page(ReportCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, content):
        self.render("html", content)
        self.browser.open(self.folder / "out.html")
        self.assert_clean()

    def assert_clean(self):
        self.assertEqual(self.browser.console(), [])
        self.assertEqual(self.browser.requests(), [(self.folder / "out.html").as_uri()])

    def numbers(self, selector, attribute):
        return [float(text) for text in self.browser.each(selector, f"node.getAttribute('{attribute}')")]

    def sort_by(self, heading):
        self.browser.each("th", f"node.textContent === '{heading}' && node.firstChild.click()")

    def test_the_checks_notice_errors_and_requests(self):
        page = self.folder / "broken.html"
        page.write_text("<img src=absent.png><script>absent()</script>")
        self.browser.open(page)
        self.assertIn("absent is not defined", str(self.browser.console()))
        self.assertEqual(len(self.browser.requests()), 2)

    def test_names_stay_text(self):
        extras = {
            "version": HOSTILE,
            "tags": {HOSTILE: HOSTILE},
            "label": HOSTILE,
            "profiles": [{"profiler": HOSTILE, "report": HOSTILE}],
            "warnings": [{"id": HOSTILE, "message": f"{HOSTILE}\n{HOSTILE}"}],
        }
        run = [entry(HOSTILE, unit=HOSTILE, params={HOSTILE: size}, extras=extras) for size in ("1", "2", HOSTILE)]
        compared = comparison(change(HOSTILE, "slower", 0.1, note=HOSTILE), new={"source": HOSTILE})
        for content in [*run, failed(HOSTILE, HOSTILE)], compared:
            self.open(content)
            self.assertEqual(self.browser.each("b, img"), [])
            self.assertEqual(set(self.browser.each(SHOWN_NAMES)), {HOSTILE})
            self.assertTrue(self.browser.each("figcaption")[-1].startswith(HOSTILE))

    def test_bars_and_whiskers_are_to_scale(self):
        self.open([entry("S.a", [[99.9, 100, 100.1]]), entry("S.b", [[300]])])
        short, long = self.numbers(".bar", "width")
        self.assertAlmostEqual(long / short, 3)
        (whisker,) = self.browser.each(".bars .whisker", "node.getBBox().width")
        self.assertAlmostEqual(whisker / short, 2 * 1.8244 / 100, places=4)

    def test_a_numeric_parameter_gives_a_curve_on_log_axes(self):
        sizes = 1, 1000, 10
        by_parameter = [entry("S.a", [[5 * n]], params={"n": str(n), "kind": "x"}) for n in sizes]
        by_name = [entry(f"BM_a/{n}", [[5 * n]]) for n in sizes]
        for content in by_parameter, by_name:
            self.open(content)
            for axis in "cx", "cy":
                first, second, third = self.numbers(".scaling circle", axis)
                self.assertAlmostEqual((third - first) / (second - first), 3)

    def test_each_fork_has_a_trace_with_its_warmup_shaded(self):
        self.open([entry("a", extras={"warmupScores": [[90, 50, 40]] * 3})])
        self.assertEqual(len(self.browser.each(".trace polyline")), 3)
        edge = self.numbers(".trace .shade", "x")[0] + self.numbers(".trace .shade", "width")[0]
        self.assertEqual([x < edge for x in self.numbers(".trace circle", "cx")], ([True] * 3 + [False] * 2) * 3)

    def test_latency_shows_the_percentiles_that_the_samples_support(self):
        self.open([sampled("a", [[10, 150], [20, 49], [900, 1]])])
        self.assertEqual(self.browser.each(".latency circle"), [f"a: {y}" for y in (10, 10, 20, 20, 20, 900)])

    def test_changes_lie_around_zero(self):
        self.open(comparison(change("a", "faster", -0.05), change("b", "slower", 0.1)))
        (zero,) = self.numbers(".changes .zero", "x1")
        slower, faster = self.numbers(".changes .dot", "cx")
        self.assertGreater(slower, zero)
        self.assertAlmostEqual((slower - zero) / (faster - zero), -2)
        self.assertEqual(len(self.browser.each(".changes .whisker")), 2)
        self.assertEqual(len(self.browser.each(".pairs circle")), 12)

    def test_sorting_knows_units_and_keeps_secondary_rows_in_place(self):
        counted = entry("a", [[2]], "us/op", secondaryMetrics={"n": metric([[1]], "#")})
        self.open([counted, failed("b", "crashed"), entry("c", [[900]]), entry("d", [[80]])])
        self.sort_by("Score")
        self.assertEqual(self.browser.each("td:first-child"), ["d", "c", "a", "a:n", "b"])
        self.sort_by("Score")
        self.assertEqual(self.browser.each("td:first-child"), ["a", "a:n", "c", "d", "b"])

    def filter_by(self, words):
        self.browser.each("input", "node.focus()")
        self.browser.call("Input.insertText", text=words)

    def test_a_row_tells_its_warnings_and_is_found_by_them(self):
        self.open([entry("a"), warned("b", "not-steady", "drifts\nWarm up for longer.")])
        self.assertEqual(self.browser.each("nav a"), ["Warning: not-steady"])
        self.assertEqual(self.browser.each("tbody", "node.title"), ["", "not-steady: drifts"])
        self.filter_by("not-steady")
        self.assertEqual(self.browser.each(SHOWN_NAMES), ["b"])

    def test_odd_numbers_draw_without_errors(self):
        values = 0, -5, 5e-324, 1.7e308, "+INF", "NaN"
        odd = [entry("a", primaryMetric={**metric([]), "rawData": [[x] * 3]}, params={"n": str(x)}) for x in values]
        unbounded = change("a", "unresolved", 0, changeConfidence=["-INF", "+INF"])
        unknown = change("b", "failed", 0, change="NaN", changeConfidence=["NaN", "NaN"], pairs=[{}])
        for content in [], odd, [skipped("a", "why"), sampled("b", [])], comparison(), comparison(unbounded, unknown):
            self.open(content)
            self.assertNotRegex("".join(self.browser.each("svg", "node.outerHTML")), r'="[^"]*(NaN|Infinity)')

    def test_two_thousand_rows(self):
        names = [f"S{i // 20}.b{i:04}" for i in range(2000)]
        run = [entry(name, [[i + 1, i + 2]] * 3) for i, name in enumerate(names)]
        compared = comparison(*(change(name, "slower", 0.1 + i / 100) for i, name in enumerate(names)))
        for content, heading in (run, "Score"), (compared, "Change"):
            self.open(content)
            self.sort_by(heading)
            self.assertEqual(self.browser.each(SHOWN_NAMES), names)
            cards = len(self.browser.each("figure"))
            self.browser.each(".more", "node.click()")
            self.assertEqual(len(self.browser.each("figure")), 2 * cards)
            self.filter_by("avgt B1999")
            self.assertEqual(self.browser.each(SHOWN_NAMES), names[-1:])
            self.assertEqual(self.browser.each("output"), ["1 of 2000 rows"])
            self.assertEqual(len(self.browser.each("figure")), 2)
            self.assert_clean()
