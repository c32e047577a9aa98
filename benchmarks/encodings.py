"""How often a small file that is not Unicode is decoded rightly without help."""

import itertools
import random
from collections import Counter
from datetime import date, timedelta

from benchmarks.measuring import heading, row
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import describe_sources, read_sources
from qcanalysis.reading.source import ReadOptions, Source

# For each language: its Windows code page, three ways to head daily counts, and some reasons for a failure.
LANGUAGES = {
    "French": (
        "cp1252",
        ["Date;Pièces contrôlées;Rebuts", "Date;Quantité contrôlée;Défauts", "Jour;Contrôlés;Défectueux"],
        ["Fuite", "Rayure côté gauche", "Soudure défectueuse", "Pièce déformée"],
    ),
    "Spanish": (
        "cp1252",
        ["Día;Producción;Rechazos", "Fecha;Producción;Defectos", "Día;Inspeccionadas;Defectuosas"],
        ["Fuga", "Tamaño incorrecto", "Presión baja", "Daño en carcasa"],
    ),
    "Portuguese": (
        "cp1252",
        ["Data;Produção;Refugo", "Data;Peças inspecionadas;Não conformes", "Dia;Peças produzidas;Defeitos"],
        ["Vazamento", "Pressão baixa", "Dimensão fora", "Peça trincada"],
    ),
    "German": (
        "cp1252",
        ["Datum;Geprüft;Ausschuss", "Datum;Stückzahl;Fehlerhaft", "Tag;Prüfmenge;Ausschuß"],
        ["Kratzer", "Lötbrücke", "Maß zu groß", "Gehäuse undicht"],
    ),
    "English": (
        "cp1252",
        ["Date;Inspected;Defective", "Day;Units tested;Failed", "Date;Checked;Rejects"],
        ["Leak", "Over 85 °C", "Gap > 50 µm", "Operator’s error"],
    ),
    "Polish": (
        "cp1250",
        ["Data;Ilość sprawdzona;Braki", "Dzień;Sprawdzone;Wadliwe", "Data;Ilość;Ilość braków"],
        ["Rysa", "Pęknięcie", "Zły wymiar", "Nieszczelność"],
    ),
    "Czech": (
        "cp1250",
        ["Datum;Zkontrolováno;Vadné", "Datum;Počet kusů;Zmetky", "Den;Vyrobeno;Neshodné"],
        ["Netěsnost", "Škrábanec", "Špatný rozměr", "Otřep"],
    ),
    "Turkish": (
        "cp1254",
        ["Tarih;Kontrol Edilen Adet;Hatalı Adet", "Tarih;Üretim;Hurda", "Gün;Üretim Miktarı;Hatalı"],
        ["Çizik", "Sızıntı", "Ölçü dışı", "Eksik parça"],
    ),
    "Russian": (
        "cp1251",
        ["Дата;Проверено;Брак", "Дата;Выпуск;Дефекты", "День;Количество;Брак"],
        ["Утечка", "Царапина", "Трещина", "Размер"],
    ),
    "Chinese": (
        "gbk",
        ["日期;检验数量;不良数量", "日期;投入数;不良数", "日期;产量;报废"],
        ["漏气", "划伤", "短路", "虚焊"],
    ),
    "Taiwanese": (
        "cp950",
        ["日期;檢驗數量;不良數量", "日期;投入數;不良數", "日期;產量;報廢"],
        ["漏氣", "刮傷", "短路", "空焊"],
    ),
    "Japanese": (
        "cp932",
        ["日付;検査数;不良数", "日付;生産数;不良数", "年月日;投入数;不適合数"],
        ["キズ", "漏れ", "寸法不良", "バリ"],
    ),
    "Korean": (
        "cp949",
        ["일자;검사수량;불량수량", "날짜;생산수량;불량수", "일자;투입;불량"],
        ["누설", "긁힘", "치수 불량", "이물"],
    ),
}


def small_files(headings, reasons):
    """Daily counts, with and without a column of notes, and logs under English headings."""
    rng = random.Random(0)
    for top, days in itertools.product(headings, (10, 200)):
        dates = [date(2026, 1, 5) + timedelta(days=day) for day in range(days)]
        rows = [f"{day:%d.%m.%Y};{rng.randint(150, 250)};{rng.randint(0, 12)}" for day in dates]
        yield [top, *rows]
        yield [f"{top};Notes", *(f"{each};{rng.choice(reasons) * (rng.random() < 0.2)}" for each in rows)]
    for units in (30, 300, 3000):
        results = (rng.choice(reasons) if rng.random() < 0.15 else "PASS" for _ in range(units))
        yield ["Serial;Result", *(f"SN{unit:05};{result}" for unit, result in enumerate(results))]


def _outcome(text, encoding):
    content = text.encode(encoding)
    sources = [Source("export.csv", content)]
    try:
        files = read_sources(sources).files
    except InputError as error:
        if error.question and error.question.option == "encoding":
            return "asked"
        files = describe_sources(sources, ReadOptions())  # some of the headings are unknown in any encoding
    return "right" if content.decode(files[0].encoding) == text else "garbled"


def encodings(folder):
    heading("Small files that are not Unicode", "Right", "Asked", "Some letters wrong")
    for language, (encoding, headings, reasons) in LANGUAGES.items():
        texts = ["\r\n".join(lines) for lines in small_files(headings, reasons)]
        outcomes = Counter(_outcome(text, encoding) for text in texts if not text.isascii())
        row(language, outcomes["right"], outcomes["asked"], outcomes["garbled"])
