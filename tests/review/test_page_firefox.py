"""The main ways through both pages, in Firefox."""

import base64
import io
import shutil
from pathlib import Path

import pytest
from browsing import AUDIO, FIRST, saved, serving
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.browser

# News from the server redraws the sentence at any moment, so the mouse is given places and not elements.
MIDDLE = """
const box = document.evaluate(arguments[0], document, null, XPathResult.FIRST_ORDERED_NODE_TYPE)
  .singleNodeValue.getBoundingClientRect();
return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
"""


@pytest.fixture(scope="module")
def firefox():
    if not ((driver := shutil.which("geckodriver")) and (program := shutil.which("firefox"))):
        pytest.skip("needs Firefox and geckodriver on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(program).resolve())
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1400, 900)
        browser.implicitly_wait(20)
        yield browser


def test_the_keys_the_mouse_and_the_audio(firefox, cli):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def word(text):
        return f"//p[@id='sentence']//span[text()='{text}']"

    def drag(start, end):
        first, last = (firefox.execute_script(MIDDLE, xpath) for xpath in (start, end))
        mouse = ActionBuilder(firefox)
        mouse.pointer_action.move_to_location(*first).pointer_down().move_to_location(*last).pointer_up()
        mouse.perform()

    def press(keys=""):
        ActionChains(firefox).send_keys(keys).perform()
        find("body[aria-busy=false]")
        return find("#status").text

    with serving(*FIRST, "--audio", AUDIO) as address:
        firefox.get(address)
        press()
        assert press("rB") == "Saved: move “Et le zèle” to “le zèle”"
        assert press("u") == "Undone: move “Et le zèle” to “le zèle”"
        drag(word("les"), word("clients"))
        find("[data-command=add]").click()
        assert press() == "Saved: add “les clients”"
        drag("//p[@id='sentence']//*[contains(@class, 'bracket')]", word("zèle"))
        assert press() == "Saved: move “Et le zèle” to “zèle”"
        find("[data-command=link]").click()
        press()
        drag(word("tous"), word("tous"))
        assert press() == "Saved: link “zèle” to “tous les clients”"
        press(" ")
        WebDriverWait(firefox, 20).until(lambda _: 1 < (find("#audio").get_property("duration") or 0) < 5)
        assert press("g" + Keys.ENTER) == "Saved: sign off as gold"
    assert saved() == ["add", "add", "move", "link", "sign-off"]


def test_the_report_searches_and_prints(firefox, cli):
    cli("report", *FIRST[:-2])
    firefox.get(Path("report.html").resolve().as_uri())
    firefox.find_element("css selector", "#document-1 tbody tr")
    sheets = PdfReader(io.BytesIO(base64.b64decode(firefox.print_page()))).pages
    assert "connaissent" in "".join(sheet.extract_text() for sheet in sheets)
    firefox.find_element("name", "words").send_keys("clients")
    WebDriverWait(firefox, 20).until(lambda _: "document" in firefox.find_element("name", "found").text)
    assert firefox.find_element("css selector", ".asr .hit").text == "clients"
