"""The languages of the LASER lessons, and what each data set calls them."""

# ISO 639-1, as in XNLI and the parallel corpora -> (Tatoeba's test set, SIB-200's config)
CODES = {
    "en": ("eng", "eng_Latn"),
    "es": ("spa", "spa_Latn"),
    "de": ("deu", "deu_Latn"),
    "fr": ("fra", "fra_Latn"),
    "it": ("ita", "ita_Latn"),
    "pt": ("por", "por_Latn"),
    "tr": ("tur", "tur_Latn"),
    "vi": ("vie", "vie_Latn"),
    "sw": ("swh", "swh_Latn"),
    "ru": ("rus", "rus_Cyrl"),
    "bg": ("bul", "bul_Cyrl"),
    "el": ("ell", "ell_Grek"),
    "ar": ("ara", "arb_Arab"),
    "ur": ("urd", "urd_Arab"),
    "hi": ("hin", "hin_Deva"),
    "th": ("tha", "tha_Thai"),
    "zh": ("cmn", "zho_Hans"),
    "ja": ("jpn", "jpn_Jpan"),
    "ko": ("kor", "kor_Hang"),
}
XNLI = ["en", "fr", "es", "de", "el", "bg", "ru", "tr", "ar", "vi", "th", "zh", "hi", "sw", "ur"]
TATOEBA = """
    afr amh ang ara arq arz ast awa aze bel ben ber bos bre bul cat cbk ceb ces cha cmn cor csb cym dan deu
    dsb dtp ell epo est eus fao fin fra fry gla gle glg gsw heb hin hrv hsb hun hye ido ile ina ind isl ita
    jav jpn kab kat kaz khm kor kur kzj lat lfn lit lvs mal mar max mhr mkd mon nds nld nno nob nov oci orv
    pam pes pms pol por ron rus slk slv spa sqi srp swe swg swh tam tat tel tgl tha tuk tur tzl uig ukr urd
    uzb vie war wuu xho yid yue zsm
""".split()  # noqa: SIM905
TWO_LETTERS = """
    af afr  am amh  az aze  be bel  bn ben  br bre  bs bos  ca cat  cs ces  cy cym  da dan  eo epo  et est
    eu eus  fa pes  fi fin  fo fao  fy fry  ga gle  gd gla  gl glg  he heb  hr hrv  hu hun  hy hye  ia ina
    id ind  ie ile  io ido  is isl  jv jav  ka kat  kk kaz  km khm  ku kur  kw cor  la lat  lt lit  lv lvs
    mk mkd  ml mal  mn mon  mr mar  ms zsm  nb nob  nl nld  nn nno  oc oci  pl pol  ro ron  sk slk  sl slv
    sq sqi  sr srp  sv swe  ta tam  te tel  tk tuk  tl tgl  tt tat  ug uig  uk ukr  uz uzb  xh xho  yi yid
    ch cha  no nob
""".split()  # noqa: SIM905  (Tatoeba's other languages that have a code of two letters)


def long_code(language: str) -> str:
    """Tatoeba's, from either kind."""
    return dict(zip(TWO_LETTERS[::2], TWO_LETTERS[1::2], strict=True)).get(language, tatoeba_code(language))


def tatoeba_code(language: str) -> str:
    return CODES[language][0] if language in CODES else language


def short_code(tatoeba: str) -> str:
    """The two-letter code where the table above has one."""
    return next((code for code, (long, _) in CODES.items() if long == tatoeba), tatoeba)
