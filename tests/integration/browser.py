"""Headless Chromium, with the page area of a small laptop."""
import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

from support import PROGRAM, InFolder

WIDTH, HEIGHT = 1280, 720


def open_browser() -> Any:
    options = webdriver.ChromeOptions()
    for flag in "--headless", "--disable-dev-shm-usage", *(["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)


class InBrowser(InFolder):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        self.resize(WIDTH)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def resize(self, width):
        self.width = width
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False})

    def open(self, *inputs, status=0):
        self.execute(PROGRAM, "report", "--cuda-path=none", "-o", "a.html", *inputs, status=status)
        self.browser.get((self.folder / "a.html").as_uri())

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def go(self, launch):
        self.browser.get((self.folder / "a.html").as_uri() + f"#launch={launch}")
        self.settle()

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return [node.get_property("textContent") for node in self.all(selector)]

    def click(self, selector, index=0):
        self.all(selector)[index].click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            webdriver.ActionChains(self.browser).send_keys(key).perform()
            self.settle()

    def focused(self):
        return self.browser.switch_to.active_element

    def box(self, node):
        return self.browser.execute_script("return arguments[0].getBoundingClientRect()", node)

    def choose(self, name, text):
        Select(self.all(f"select[name='{name}']")[0]).select_by_visible_text(text)
        self.settle()

    def assert_in_window(self, node):
        box = self.box(node)
        self.assertTrue(box["top"] >= 0 and box["bottom"] <= HEIGHT and box["left"] >= 0 and 0 < box["right"] <= self.width, box)
