"""The HTML report in a browser."""
import json
import re

from selenium.webdriver import Keys

from browser import InBrowser
from support import PROGRAM, ROOT, STRIDED

MARKUP = "// </script><img src=x onerror=alert(1)> <!-- @main.js@ &amp;"
SOURCE = STRIDED + """__global__ void shift(float *a, int n) { %s
  for (int row = 0; row < n; ++row)
    for (int k = 0; k < n; ++k)
      a[4096 * blockIdx.x + 1025 * k + 2 * row + threadIdx.x] = 0;
  a[2 * threadIdx.x] = 1;
}
void runShift(float *a) { shift<<<64, 48>>>(a, 3); }
__global__ void column(float *a) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = a[blockIdx.x];%s
  a[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][19]; // and a comment that makes the line too long
}
void runColumn(float *a) { column<<<4096, dim3(32, 32)>>>(a); }
""" % (MARKUP, "\n  __syncthreads();" + "\n" * 60)
CHUNKS = """__global__ void scale(float *a, float *sums, int width) {
  float *row = a + (blockIdx.x * 256 + threadIdx.x) * width;
  float sum = 0;
  for (int i = 0; i < width; ++i) sum += row[i];
  for (int i = 0; i < width; ++i) sum += row[i] * row[i] * __sinf(sum);
  sums[blockIdx.x * 256 + threadIdx.x] = sum;
}
void run(float *a, float *sums, int width) { scale<<<4096, 256>>>(a, sums, width); }
"""
COPY, SHIFT, COLUMN = range(3)
COLUMN_LINE = 76

# Shows each drawing of each access, and counts in what is on the screen.
EVERY_DRAWING = """
const seen = [];
for (const access of report.launches.flatMap((launch) => launch.accesses))
  for (const drawing of access.drawings ?? []) {
    const shown = element("div", ...drawingOf(drawing));
    const count = (selector) => shown.querySelectorAll(`.lanes ${selector}`).length;
    const inBank = [...Array(32).keys()].map((bank) => count(`.row:not(.banks) > .used:nth-child(${bank + 2})`));
    seen.push({caption: shown.querySelector(".caption").textContent, rows: count(".row:not(.banks)"), used: count(".used"),
               unused: count(".unused"), group: drawing.group, inBank, said: access.explanation.join(" "),
               isIdeal: access.transactions <= access.ideal});
  }
return seen;
"""


class Page(InBrowser):
    def setUp(self):
        super().setUp()
        self.write("a.cu", SOURCE)
        self.open("a.cu")

    def test_it_opens_on_the_summary(self):
        first = self.execute(PROGRAM, "summary", "--cuda-path=none", "a.cu").splitlines()
        self.assertEqual(self.texts("#home h2"), first[:1])
        self.assertEqual(self.texts(".changes td")[:2], ["~" + each for each in re.match(r" 1\. +(\S+ us) +(\S+%)", first[3]).groups()])
        self.assert_in_window(self.all("a.change")[0])

    def test_a_link_survives_reload_and_back(self):
        self.click("a.change")
        self.assertEqual(self.texts("#launch h2"), ["copy"])
        self.go(SHIFT)
        self.click("a.line", 1)
        self.choose("request", "block (0, 0, 0), warp 1")
        before = self.texts("#access")
        self.assertIn("Line 9", before[0])
        self.browser.refresh()
        self.assertEqual(self.texts("#access"), before)
        self.assertEqual(len(self.all(".lanes .used")), 16)
        for _ in range(3):
            self.browser.back()
        self.settle()
        self.assertTrue(self.all("#home")[0].is_displayed())

    def test_a_finding_leads_to_its_own_access_and_all_of_it_fits(self):
        self.go(COLUMN)
        self.click("a.line")
        self.click("#launch a.note")
        self.assertIn("lanes 0-31 want 32 different words of bank 19", self.texts(".caption")[0])
        self.assertEqual(self.texts(".bank"), [str(bank) for bank in range(32)])
        for node in self.all(".lanes .used"):
            self.assert_in_window(node)
            self.assertEqual(node.location["x"], self.all(".bank")[19].location["x"])
        [line] = self.all("a.line[aria-current=true]")
        self.assertIn(str(COLUMN_LINE), line.text)
        self.assert_in_window(line.find_element("css selector", ".text"))

    def test_lanes_on_one_word_are_named(self):
        self.go(COLUMN)
        self.click("a.line")
        self.choose("Line 14", "global load of 'a', 1 sector")
        self.assertEqual(self.texts(".sharing"), ["Each * in turn is lanes 0-31."])

    def test_each_loop_can_be_chosen(self):
        self.go(SHIFT)
        self.click("a.line")
        self.choose("request", "block (0, 0, 0), warp 1")
        # 16 lanes fill two sectors, and a third if they start k + 2 * row floats into one.
        for row, k, unused in ("0", "0", 0), ("1", "0", 8), ("1", "1", 8), ("0", "1", 8), ("0", "0", 0):
            self.choose("iteration of row", row)
            self.choose("iteration of k", k)
            cells = [node.get_attribute("class") for node in self.all(".lanes .cell")]
            self.assertEqual(len(self.all(".lanes .unused")), unused)
            self.assertEqual(next(at for at, kind in enumerate(cells) if " used" in kind), int(k) + 2 * int(row))

    def test_the_figures_are_those_of_the_terminal(self):
        self.go(COPY)
        text = self.execute(PROGRAM, "report", "--cuda-path=none", "--kernel=copy", "a.cu")
        l1, l2, reads, writes = re.search(r"L1 hits (\S+), L2 hits (\S+); DRAM reads ([\d.]+ \w+).*, writes (.*)", text).groups()
        self.assertEqual(self.texts(".level span"), [f"~{l1} hits", f"~{l2} hits"])
        self.assertEqual([each[2:] for each in self.texts(".pipe span")[4:]], [f"reads ~{reads}", f"writes ~{writes}"])
        shown = dict(zip(self.texts("dt"), self.texts("dd")))
        self.assertRegex(text, f"{shown['requests']} +32 sectors +4 +exact +{shown['L1 hits']} +{shown['L2 hits']} +{shown['DRAM']}")
        gain = re.search(r"(\d+%) less", text)[1]
        self.assertIn(gain, self.texts(".launches .waste")[0])

    def test_a_filter_without_a_match_says_so(self):
        self.all("input")[0].send_keys("nothing")
        self.assertEqual(self.texts(".nothing"), ['No launch matches "nothing".'])

    def test_a_launch_has_its_floor_and_a_roofline(self):
        self.press(Keys.TAB, Keys.ENTER)
        self.assertTrue(any("floor" in text and "of 32 lanes active" in text for text in self.texts("p.quiet")))
        self.assertIn("Roofline", self.texts("summary"))

    def test_markup_stays_text_and_the_keyboard_reaches_it(self):
        self.press(Keys.TAB, Keys.ENTER)
        self.assertEqual(self.focused().get_attribute("aria-current"), "true")
        self.go(COLUMN)
        self.press(Keys.TAB)
        self.assertIn("warning", self.focused().text)
        self.go(SHIFT)
        self.assertIn(MARKUP, self.texts(".line .text")[0])
        self.assertEqual(self.all("img"), [])

    def test_the_keyboard_reaches_a_finding_and_its_figures_on_one_screen(self):
        self.browser.execute_script("[...document.querySelectorAll('a.change')].find((a) => a.text.includes('column')).focus()")
        self.press(Keys.ENTER)
        line = self.focused()
        self.assertIn(str(COLUMN_LINE), line.text)
        for node in line, *self.all("#launch h2, .figures dd, .lanes"):
            self.assert_in_window(node)
        self.assertGreaterEqual(self.box(line)["top"], self.box(self.all("#launch header")[0])["bottom"])
        self.press(Keys.ARROW_UP)
        self.assertIn("Line 14", self.texts("#access h3")[0])
        self.press(Keys.TAB)
        self.assertEqual(self.focused().get_attribute("id"), "access")

    def test_a_narrow_window_shows_the_title_and_then_the_drawing(self):
        for width in 960, 700:
            self.resize(width)
            self.open("a.cu")
            launch = self.all(".launches a")[-1]
            self.browser.execute_script("arguments[0].scrollIntoView()", launch)
            launch.click()
            self.settle()
            self.assert_in_window(self.all("#launch h2")[0])
            self.assertEqual(self.all("#launch")[0].get_property("scrollTop"), 0)
            self.click("a.line", -1)
            self.assert_in_window(self.all(".lanes .row")[0])
            self.click("#launch header a")
            self.assertEqual(self.focused(), launch)
            self.assert_in_window(launch)

    def test_another_warp_has_other_addresses_in_the_same_iteration(self):
        self.go(SHIFT)
        self.click("a.line")
        self.choose("request", "block (0, 0, 0), warp 0")
        self.choose("iteration of row", "1")
        self.choose("iteration of k", "2")
        # Float 1025 * 2 + 2 is at byte 8208, in the line at 8192. The next warp is 128 bytes on.
        self.assertEqual(self.texts(".offset") + self.texts(".lanes .label"), [" It starts at byte 8,208.", "8192", "8320"])
        self.choose("request", "block (0, 0, 0), warp 1")
        self.assertEqual([node.get_property("value") for node in self.all(".choices select")[1:]], ["1", "2"])
        self.assertEqual(self.texts(".offset") + self.texts(".lanes .label"), [" It starts at byte 8,336.", "8320"])

    def test_the_filter_knows_lines_and_survives_reload_and_a_visit(self):
        def shown():
            return [node.text for node in self.all(".launches a") if node.is_displayed()]
        self.all("#filter")[0].send_keys(f"a.cu:{COLUMN_LINE}")
        self.assertEqual(shown(), ["column"])
        self.browser.refresh()
        self.assertEqual(shown(), ["column"])
        self.click(".launches tr:not([hidden]) a")
        self.click("#launch header a")
        self.assertEqual(shown(), ["column"])

    def test_an_address_that_leads_nowhere_says_so(self):
        for address, missing in ("999", "launch"), ("x", "launch"), ("0&access=99", "access"):
            self.go(address)
            self.assertIn(f"no such {missing}", self.all("#notice")[0].text)
        self.go(0)
        self.assertFalse(self.all("#notice")[0].is_displayed())

    def test_each_estimate_is_marked_and_each_volume_has_a_unit(self):
        self.go(SHIFT)  # which reads nothing
        self.assertEqual(self.texts(".pipe .reads span")[0][2:], "reads 0 B")
        text = "\n".join(self.texts("td:not(:has(a, .step)), .detail, dd, .pipe span, #launch > p"))
        self.assertGreater(len(re.findall(r"~[\d.]+ us", text)), 10)
        self.assertEqual(re.findall(r"(?<![~\d.])[\d.]+ [num]s\b|(?<![~<\d.])[\d.]+%", text), [])


class OtherInputs(InBrowser):
    def test_every_broken_kernel_is_left_out(self):
        self.write("a.cu", "".join(f"__global__ void k{n}(float *a) {{ a[0] = lost{n}; }}\n" for n in range(5)))
        self.open("a.cu", status=2)
        self.assertEqual(len(self.all(".left-out p")), 5)

    def test_launches_and_headers_are_told_apart(self):
        self.write("fill.cuh", "__global__ void fill(float *a) { a[(blockIdx.x * 256 + threadIdx.x) * 32] = 0; }\n")
        self.write("a.cu", '#include "fill.cuh"\nvoid run(float *a) {\nfill<<<4096, 256>>>(a);\nfill<<<4096, 64>>>(a);\n}\n')
        self.open("a.cu")
        self.assertEqual(self.texts(".launches td:nth-child(5)"), ["a.cu:3", "a.cu:4"])
        self.assertEqual(self.texts(".launches td:nth-child(6)"), ["grid 4096, block 256", "grid 4096, block 64"])
        self.go(0)
        self.assertEqual(self.texts("#launch a.note strong"), ["warning, fill.cuh:1: "])

    def test_saved_reports_give_one_page_without_their_sources(self):
        for name in "a", "b":
            source = self.write(f"{name}.cu", STRIDED.replace("copy", f"copy_{name}"))
            self.execute(PROGRAM, "report", "--cuda-path=none", "-o", f"{name}.json", source.name)
            source.unlink()
        self.open("a.json", "b.json")
        self.assertEqual(self.texts(".launches a"), ["copy_a", "copy_b"])
        self.go(1)
        [launch] = json.loads((self.folder / "b.json").read_text())["launches"]
        self.assertEqual(self.texts("dd code"), [launch["accesses"][0]["address"]])
        self.assertEqual(self.texts(".lanes .used"), [str(lane) for lane in range(32)])

    def test_a_change_names_all_its_lines_and_says_if_it_may_not_run(self):
        self.write("a.cu", CHUNKS)
        self.open("a.cu")
        [change] = self.all("a.change")
        lines = re.findall(r"\d+", change.find_element("css selector", "strong").text + self.texts(".changes .other-lines")[0])
        self.assertEqual(sorted(lines), ["4", "5"])
        self.assertEqual(self.texts(".changes .mark"), ["may not run", "assumed"])
        self.assertIn("width", self.texts(".changes .doubts")[0])

    def test_a_list_that_is_cut_short_opens_and_commands_are_code(self):
        self.write("a.cu", "__global__ void k(float *p, int a, int b, int c, int d) { p[a * threadIdx.x + b * blockIdx.x + c] = p[d]; }\n"
                           "void run(float *p, int a, int b, int c, int d) { k<<<64, 64>>>(p, a, b, c, d); }\n")
        self.open("a.cu")
        self.assertRegex(self.texts(".gap summary")[0], "a, b, c and 1 more$")
        self.click(".gap summary")
        self.assertEqual(self.all(".gap p")[0].text, "a, b, c, d")
        self.assertEqual(self.texts(".gap code"), ["warplint record"])
        self.assertNotIn("`", self.texts("#home")[0])

    def test_the_tables_have_headings_and_show_what_orders_them(self):
        kernels = "".join(f"__global__ void k{n}(float *a) {{ a[blockIdx.x * 256 + threadIdx.x] = {n}; }}\n" for n in range(11))
        once = "".join(f"k{n}<<<65536, 256>>>(a);\n" for n in range(1, 11))
        self.write("a.cu", kernels + "int main() { float *a; cudaMalloc(&a, 1 << 26);\n" + once
                   + "for (int i = 0; i < 1000; ++i) k0<<<1, 256>>>(a); }\n")
        self.open("a.cu")
        self.assertEqual(self.texts("h3:has(+ .kernels), .more summary"), ["Kernels", "1 more kernel"])
        # A thousand launches of a few microseconds come before one that writes 64 MiB in some tens.
        self.assertIn("in the run", self.texts(".launches th[aria-sort=descending]")[0])
        self.assertRegex("|".join(self.texts(".launches td")[:4]), r"^~[\d.]+ ms\|1,000\|~[\d.]+ us\|k0$")

    def test_the_filter_finds_the_header_of_a_helper(self):
        self.write("common.h", "__device__ float get(const float *a) { return a[threadIdx.x]; }\n")
        self.write("a.cu", '#include "common.h"\n__global__ void helped(float *a) { a[64] = get(a); }\n' + STRIDED)
        self.open("a.cu")
        self.all("#filter")[0].send_keys("common.h")
        self.assertEqual(self.texts(".launches tr:not([hidden]) a"), ["helped"])

    def test_loops_over_one_name_keep_the_focus(self):
        self.write("a.cu", """__global__ void k(float *a, int n) {
  for (int i = 0; i < n; ++i, a += 4096)
    for (int i = 0; i < n; ++i)
      a[64 * i + threadIdx.x] = 0;
}
void run(float *a) { k<<<1, 32>>>(a, 3); }
""")
        self.open("a.cu")
        self.go("0&access=0&warp=0")
        self.all("select[name='iteration of i at line 3']")[0].send_keys(Keys.ARROW_DOWN)
        self.settle()
        self.assertEqual(self.focused().get_attribute("name"), "iteration of i at line 3")
        self.assertEqual(self.texts(".offset"), [" It starts at byte 256."])

    def test_the_flow_says_why_dram_reads_more_than_l2_delivers(self):
        self.write("a.cu", STRIDED)
        self.open("a.cu")
        self.go(0)
        # 2^20 lanes want a sector each, and each miss fetches a pair of them.
        self.assertEqual([each[2:] for each in self.texts(".pipe .reads span")[1:]], ["reads ~32 MiB", "reads ~64 MiB"])
        self.assertIn("~32 MiB of DRAM's reads are overfetched", self.texts(".basis")[0])
        # All blocks write the same KiB, 4 MiB in all, so next to none of it gets as far as DRAM.
        kept = re.findall(r"~([\d.]+) ([KM])iB of the writes", self.texts(".basis")[0])
        self.assertAlmostEqual(sum(float(size) / (1024 if unit == "K" else 1) for size, unit in kept), 4, delta=0.2)

    def test_a_caption_leads_from_the_drawing_to_the_figure(self):
        self.open(ROOT / "test-inputs/measured/idioms.cu", status=2)
        launches = self.browser.execute_script("return report.launches")

        def shown(line, access):
            self.go(f"{[launch['place'] for launch in launches].index(f'idioms.cu:{line}')}&access={access}")
            return self.all("#access h3 select")[0].get_property("value") + ". " + self.texts(".caption")[0]
        # Each quad of lanes reads 16 bytes of one sector, and is a request.
        self.assertRegex(shown(120, 0), "texture load.*, 1 sector.*moves 8 sectors.*counts it as 8 requests of 1 sector")
        # Two lanes share a global line, and take a wavefront each.
        self.assertRegex(shown(113, 1), "cp.async store.*32 wavefronts.*takes 4 turns.*counts 32 wavefronts.*global end")
        self.assertNotIn("counts", shown(112, 1))

    def test_a_caption_gives_the_mean_where_requests_differ(self):
        self.write("a.cu", "__global__ void k(float *a) { a[threadIdx.x] = 0; }\nvoid run(float *a) { k<<<1, 48>>>(a); }\n")
        self.open("a.cu")
        self.go("0&access=0&warp=0")
        # A whole warp has 4 sectors, and the half warp after it 2.
        self.assertRegex(self.texts(".caption")[0], "moves 4 sectors.*mean of all requests is 3 sectors")

    def test_each_drawing_agrees_with_its_caption(self):
        names = "banks coalescing edges idioms indirect questions".split()
        self.open(*(ROOT / f"test-inputs/measured/{name}.cu" for name in names), status=2)  # one kernel needs CUB
        drawings = self.browser.execute_script(EVERY_DRAWING)
        self.assertGreater(len(drawings), 500)
        for drawn in drawings:
            caption, cells = drawn["caption"], drawn["used"] + drawn["unused"]
            if found := re.search(r"moves (\d+) sectors?, and uses (\d+)%", caption):
                self.assertEqual(int(found[1]) * drawn["group"], cells, drawn)
                self.assertAlmostEqual(int(found[2]), 100 * drawn["used"] / cells, delta=0.51, msg=drawn)
            elif found := re.search(r"takes (\d+) turns?", caption):
                self.assertEqual(int(found[1]), drawn["rows"], drawn)
                if found := re.search(r"want (\d+) different words of bank (\d+)", caption):
                    self.assertGreaterEqual(drawn["inBank"][int(found[2])], int(found[1]), drawn)
                    self.assertNotIn("there is no conflict", drawn["said"])
            else:
                self.assertEqual(int(re.search(r"reads (\d+) words?", caption)[1]), drawn["used"], drawn)
            self.assertTrue(drawn["isIdeal"] or "there is no conflict" not in drawn["said"], drawn)
