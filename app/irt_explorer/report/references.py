"""The works that a report's methods may cite."""

import re

_EPM = "Educational and Psychological Measurement"
_APM, _JEM = "Applied Psychological Measurement", "Journal of Educational Measurement"
_WORKS = {
    "Andrich (1978)": "A rating formulation for ordered response categories. Psychometrika, 43",
    "Binder (1983)": "On the variances of asymptotically normal estimators from complex surveys. "
    "International Statistical Review, 51",
    "Bock (1972)": "Estimating item parameters and latent ability when responses are scored in two or more "
    "nominal categories. Psychometrika, 37",
    "Bock & Aitkin (1981)": "Marginal maximum likelihood estimation of item parameters: Application of an EM "
    "algorithm. Psychometrika, 46",
    "Böckenholt (2012)": "Modeling multiple response processes in judgment and choice. Psychological "
    "Methods, 17",
    "Böckenholt & Meiser (2017)": "Response style analysis with threshold and multi-process IRT models: A "
    "review and tutorial. British Journal of Mathematical and Statistical Psychology, 70",
    "Bolt & Johnson (2009)": "Addressing score bias and differential item functioning due to individual "
    f"differences in response style. {_APM}, 33",
    "Bolt, Lu & Kim (2014)": "Measurement and control of response styles using anchoring vignettes: A "
    "model-based approach. Psychological Methods, 19",
    "Bolt & Newton (2011)": f"Multiscale measurement of extreme response style. {_EPM}, 71",
    "Cai & Monroe (2014)": "A new statistic for evaluating item response theory models for ordinal data. "
    "CRESST Report 839",
    "Falk & Cai (2016)": "A flexible full-information approach to the modeling of response styles. "
    "Psychological Methods, 21",
    "Jin & Wang (2014)": f"Generalized IRT models for extreme response style. {_EPM}, 74",
    "Masters (1982)": "A Rasch model for partial credit scoring. Psychometrika, 47",
    "Mislevy & Wu (1996)": "Missing responses and IRT ability estimation: Omits, choice, time limits, and "
    "adaptive testing. ETS Research Report RR-96-30-ONR",
    "Moors (2003)": "Diagnosing response style behavior by means of a latent-class factor approach. Quality "
    "and Quantity, 37",
    "Morren, Gelissen & Vermunt (2011)": "Dealing with extreme response style in cross-cultural research: A "
    "restricted latent class factor analysis approach. Sociological Methodology, 41",
    "Muraki (1992)": f"A generalized partial credit model: Application of an EM algorithm. {_APM}, 16",
    "Robitzsch (2021)": "On the treatment of missing item responses in educational large-scale assessment "
    "data. European Journal of Investigation in Health, Psychology and Education, 11",
    "Rose (2013)": "Item nonresponses in educational and psychological measurement. Dissertation, Friedrich "
    "Schiller University Jena",
    "Rost (1991)": "A logistic mixture distribution model for polychotomous item responses. British Journal "
    "of Mathematical and Statistical Psychology, 44",
    "Samejima (1969)": "Estimation of latent ability using a response pattern of graded scores. "
    "Psychometrika Monograph 17",
    "Tutz et al. (2018)": f"Response styles in the partial credit model. {_APM}, 42",
    "Wang, Wilson & Shih (2006)": "Modeling randomness in judging rating scales with a random-effects rating "
    f"scale model. {_JEM}, 43",
    "Wang & Wu (2011)": f"The random-effect generalized rating scale model. {_JEM}, 48",
    "Wetzel & Carstensen (2017)": "Multidimensional modeling of traits and response styles. European Journal "
    "of Psychological Assessment, 33",
    "Woodruff (1952)": "Confidence intervals for medians and other position measures. Journal of the "
    "American Statistical Association, 47",
    "Yen (1984)": "Effects of local item dependence on the fit and equating performance of the "
    f"three-parameter logistic model. {_APM}, 8",
}


def cited_in(text: str) -> list[str]:
    """Return the references of the works that a text cites, as "Yen (1984)" or as "Yen, 1984"."""
    plain = re.sub(r", (\d{4})", r" (\1)", text)
    return [f"{work}. {title}." for work, title in _WORKS.items() if work in plain]
