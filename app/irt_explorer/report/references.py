"""The works that a report's methods may cite."""

import re

_EPM = "Educational and Psychological Measurement"
_APM, _JEM = "Applied Psychological Measurement", "Journal of Educational Measurement"
_BJMSP = "British Journal of Mathematical and Statistical Psychology"
_WORKS = {
    "Andrich (1978)": "Andrich, D. (1978). A rating formulation for ordered response categories. "
    "Psychometrika, 43, 561–573",
    "Binder (1983)": "Binder, D. A. (1983). On the variances of asymptotically normal estimators from "
    "complex surveys. International Statistical Review, 51, 279–292",
    "Bock (1972)": "Bock, R. D. (1972). Estimating item parameters and latent ability when responses are "
    "scored in two or more nominal categories. Psychometrika, 37, 29–51",
    "Bock & Aitkin (1981)": "Bock, R. D., & Aitkin, M. (1981). Marginal maximum likelihood estimation of "
    "item parameters: Application of an EM algorithm. Psychometrika, 46, 443–459",
    "Böckenholt (2012)": "Böckenholt, U. (2012). Modeling multiple response processes in judgment and "
    "choice. Psychological Methods, 17, 665–678",
    "Böckenholt & Meiser (2017)": "Böckenholt, U., & Meiser, T. (2017). Response style analysis with "
    f"threshold and multi-process IRT models: A review and tutorial. {_BJMSP}, 70, 159–181",
    "Bolt & Johnson (2009)": "Bolt, D. M., & Johnson, T. R. (2009). Addressing score bias and differential "
    f"item functioning due to individual differences in response style. {_APM}, 33, 335–352",
    "Bolt, Lu & Kim (2014)": "Bolt, D. M., Lu, Y., & Kim, J.-S. (2014). Measurement and control of response "
    "styles using anchoring vignettes: A model-based approach. Psychological Methods, 19, 528–541",
    "Bolt & Newton (2011)": "Bolt, D. M., & Newton, J. R. (2011). Multiscale measurement of extreme response "
    f"style. {_EPM}, 71, 814–833",
    "Cai & Monroe (2014)": "Cai, L., & Monroe, S. (2014). A new statistic for evaluating item response "
    "theory models for ordinal data (CRESST Report 839). University of California, Los Angeles",
    "Falk & Cai (2016)": "Falk, C. F., & Cai, L. (2016). A flexible full-information approach to the "
    "modeling of response styles. Psychological Methods, 21, 328–347",
    "Jin & Wang (2014)": "Jin, K.-Y., & Wang, W.-C. (2014). Generalized IRT models for extreme response "
    f"style. {_EPM}, 74, 116–138",
    "Masters (1982)": "Masters, G. N. (1982). A Rasch model for partial credit scoring. Psychometrika, 47, "
    "149–174",
    "Mislevy & Wu (1996)": "Mislevy, R. J., & Wu, P.-K. (1996). Missing responses and IRT ability "
    "estimation: Omits, choice, time limits, and adaptive testing (Research Report RR-96-30). Educational "
    "Testing Service",
    "Moors (2003)": "Moors, G. (2003). Diagnosing response style behavior by means of a latent-class factor "
    "approach: Socio-demographic correlates of gender role attitudes and perceptions of ethnic "
    "discrimination reexamined. Quality and Quantity, 37, 277–302",
    "Morren, Gelissen & Vermunt (2011)": "Morren, M., Gelissen, J. P., & Vermunt, J. K. (2011). Dealing with "
    "extreme response style in cross-cultural research: A restricted latent class factor analysis approach. "
    "Sociological Methodology, 41, 13–47",
    "Muraki (1992)": "Muraki, E. (1992). A generalized partial credit model: Application of an EM algorithm. "
    f"{_APM}, 16, 159–176",
    "Robitzsch (2021)": "Robitzsch, A. (2021). On the treatment of missing item responses in educational "
    "large-scale assessment data: An illustrative simulation study and a case study using PISA 2018 "
    "mathematics data. European Journal of Investigation in Health, Psychology and Education, 11, 1653–1687",
    "Rose (2013)": "Rose, N. (2013). Item nonresponses in educational and psychological measurement "
    "(Doctoral dissertation). Friedrich Schiller University Jena",
    "Rost (1991)": "Rost, J. (1991). A logistic mixture distribution model for polychotomous item responses. "
    f"{_BJMSP}, 44, 75–92",
    "Samejima (1969)": "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded "
    "scores. Psychometrika Monograph Supplement, No. 17",
    "Tutz et al. (2018)": "Tutz, G., Schauberger, G., & Berger, M. (2018). Response styles in the partial "
    f"credit model. {_APM}. doi:10.1177/0146621617748322",
    "Wang, Wilson & Shih (2006)": "Wang, W.-C., Wilson, M., & Shih, C.-L. (2006). Modeling randomness in "
    f"judging rating scales with a random-effects rating scale model. {_JEM}, 43, 335–353",
    "Wang & Wu (2011)": "Wang, W.-C., & Wu, S.-L. (2011). The random-effect generalized rating scale model. "
    f"{_JEM}, 48, 441–456",
    "Wetzel & Carstensen (2017)": "Wetzel, E., & Carstensen, C. H. (2017). Multidimensional modeling of "
    "traits and response styles. European Journal of Psychological Assessment, 33, 352–364",
    "Woodruff (1952)": "Woodruff, R. S. (1952). Confidence intervals for medians and other position "
    "measures. Journal of the American Statistical Association, 47, 635–646",
    "Yen (1984)": "Yen, W. M. (1984). Effects of local item dependence on the fit and equating performance "
    f"of the three-parameter logistic model. {_APM}, 8, 125–145",
}


def cited_in(text: str) -> list[str]:
    """Return the references of the works that a text cites, as "Yen (1984)" or as "Yen, 1984"."""
    plain = re.sub(r", (\d{4})", r" (\1)", text)
    return [f"{reference}." for work, reference in _WORKS.items() if work in plain]
