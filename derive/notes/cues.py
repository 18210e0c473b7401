"""What English words around a formula say about it.

They are matched in lower case. In the lists, ~ is a space within a phrase, and $ is any formula.
"""

import re


def _any_of(phrases: str, ending: str = r"\b") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(phrases.split()).replace('~', ' ')}){ending}")


# The name on the left gets its meaning here.
DEFINING = _any_of(
    r"let(?!'s|~us) (?:re)?defin\w+ denot\w+ put write writing call(?:ed)? where means reus\w+ "
    r"recycl\w+ abbreviat\w+ introduc\w+ stands?~for notation from~(?:here|now)~on instead "
    r"set(?!ting) take choose consider with giving"
)
REDEFINING = _any_of(
    r"let(?!'s|~us) (?:re)?defin\w+ denot\w+ put call means reus\w+ recycl\w+ stands?~for now "
    r"new from~(?:here|now)~on instead another alternative(?:ly)? version this~time "
    r"some~(?:books|authors)"
)
# What follows is supposed, not claimed.
SUPPOSING = _any_of(
    r"suppos\w+ assum\w+ requir\w+ impos\w+ constrain\w+ subject~to s\.t\. restrict\w+ forces? "
    r"needs? must wants? conditions? such~that satisf\w+ normali[sz]\w+ hypothes[ie]s null"
)
CONDITIONAL = _any_of(
    r"if(?!~(?:we|you|one)~(?!have|assume|suppose|had|know)) when(?:ever)?(?!~(?:we|you)) unless "
    r"provided under whether case assuming iff only~for"
)
# These make a condition only of the formula right after them.
AT_A_POINT = _any_of(
    r"for at with given say taking setting plugging(?:~in)? "
    r"substitut(?:e|ing) e\.g\.,?",
    r" ?$",
)
LIST_GOES_ON = re.compile(r"^(?:[ ,(]|and\b|or\b|i\.e\.|that is|so that|also\b)*$")
HYPOTHESIS = re.compile(r"\bh ?(?:\\\w+ ?)*[_ {]*[0-9ao]\W*:|\bhypothes[ie]s|\btest(?:s|ing)?\b")
RELEASING = _any_of(
    r"in~general general(?:ly)? otherwise return(?:ing)? back~to arbitrary "
    r"drop~(?:the|this|that)~(?:assumption|condition|restriction)"
)
GENERAL = _any_of(r"in~general (?:the|a)~general~(?:case|design|model) otherwise")
# The equation may be false on purpose.
DENYING = _any_of(
    r"tempt\w+ mistakes? mistaken\w* wrong(?:ly)? incorrect(?:ly)? false fallac\w+ naive(?:ly)? "
    r"na\u00efve not~(?:true|hold|valid|the~case|say|write|have|follow|mean|conclude|generally) "
    r"(?:can|do|does|did)(?:~?not|n?['’]t)~(?:hold|say|write|have|follow|conclude|claim) "
    r"fails? no~longer~(?:holds?|true|have) might~(?:think|guess|expect|hope) disprove "
    r"contradiction (?:spot|find)~the~error would misconception pitfall trap erroneous(?:ly)?"
)
ROUGH = _any_of(
    r"approximat\w+ roughly asymptotic\w* in~the~limit large[-~]samples? large~\$ taylor "
    r"first[-~]order~(?:expansion|term)s? "
    r"up~to~(?:an?~)?(?:\w+~)?(?:constants?|factors?|terms?|order) ignor\w+ dropping omitting "
    r"neglect\w+ proportional"
)
# An equation is being solved.
SOLVING = _any_of(
    r"to~zero to~0 to~\$ equals?~zero (?:is|are|be)~zero vanish\w* solv\w+ solutions? "
    r"equat(?:e|ing) first[-~]order~conditions? focs? "
    r"(?:normal|score|likelihood|estimating|moment)~equations? stationary~points? "
    r"critical~points? (?:at|for)~(?:the|a)~(?:minimum|maximum|optimum) match(?:ing)? "
    r"set(?:ting)?~[^.]{0,40}equal"
)
CONSEQUENCE = _any_of(
    r"so hence thus therefore gives? giving yields? yielding rearrang\w+ becomes? divid\w+ "
    r"multipl\w+ simplif\w+ equivalently that~is i\.e\. or whence implies get obtain leaves"
)
# The usual formulas for the coefficients, the fit and the residuals may not be meant.
OTHER_METHOD = _any_of(
    r"weighted wls gls generali[sz]ed~least ridge lasso penali[sz]\w+ shrink\w* instrument\w* "
    r"2sls origin (?:no|without(?:~an|~the)?)[-~](?:intercept|constant) constrained restricted "
    r"bayes\w* posterior reverse another~estimator alternative~estimator "
    r"(?:linear|other)~estimators? logistic poisson total~least omitted omit misspecif\w+ "
    r"measurement~error newton gradient~descent"
)
# The errors may not have one variance and no correlation, or the regressors may be random.
OTHER_ERRORS = _any_of(
    r"heteros[ck]edastic\w* (?<!un)(?<!not~)correlated~errors autocorrelat\w+ "
    r"serial(?:ly)?~correlat\w+ (?:unequal|different|non-?constant)~variances? "
    r"random~(?:regressors?|design|covariates?) cluster\w* endogen\w+ without~replacement"
)
NORMAL = _any_of(r"normal(?!~equations?)(?:ly|ity)? gaussian")
INDEPENDENT = _any_of(r"independen\w+ uncorrelated i\.?i\.?d\.? random~sample")
CENTRED = _any_of(
    r"cent(?:e?red|ering|ring|er|re) demean\w+ standardi[sz]\w+ mean[-~]zero zero[-~]mean"
)
# What else a name may be said to be, in words that are not turned into a fact.
PROPERTY = _any_of(
    r"idempotent orthogonal\w* orthonormal projections? diagonal(?!~(?:entr|elem)) "
    r"unit~(?:length|norm|vector|variance) binary dummy indicator ranks eigen\w+ "
    r"(?:sum|add)s?~(?:up~)?to standardi[sz]ed normali[sz]ed inverse square~root balanced "
    r"(?:equally|evenly)~spaced null~space column~space cholesky perpendicular transformed "
    r"scaled contrasts?"
)
SYMMETRIC = _any_of(r"symmetric positive[-~](?:semi-?)?definite covariance~matrix")
FAMILY = _any_of(
    r"poisson bernoulli exponential(?:ly)? uniform(?:ly)? binomial geometric gamma density"
)
SPECIAL_DESIGN = _any_of(
    r"binary dumm(?:y|ies) indicators? standardi[sz]ed orthonormal "
    r"orthogonal~(?:columns|design|predictors|regressors) balanced (?:equally|evenly)~spaced "
    r"perfect(?:ly)? rank[-~]deficient singular generali[sz]ed~inverse"
)
_FILLER = (
    r"(?:[ :(]|that|also|now|further|only|we|have|is|are|the|a|condition|constraint|to|be|and|$)*$"
)
# "Suppose that", "requires", "when", with the formula coming next.
JUST_SUPPOSED = re.compile(rf"(?:{SUPPOSING.pattern}|{CONDITIONAL.pattern})(?<!case){_FILLER}")
RESTATING = re.compile(r"(?:so that|that is|i\.e\.|meaning(?: that)?|namely|with|\(),? ?$")
INTRODUCING = re.compile(r"(?:where|with|here|writing)(?: we (?:have )?\w+)?,? ?$")
NULL = re.compile(r"\bh\W*(?:\\\w+\W*)*[_ {]*[0-9a]\W*:[ $]*$")
LABEL = re.compile(r"(definition|assumed|assumption)[ \d]*[.:]")
ORDER = re.compile(r"(?:\border |\bar ?\()(1|2|one|two)\b")
STATING_A_MODEL = re.compile(r"\bmodel(?: is| be| becomes)?[:,]? ?$")
SUMMARY = re.compile(r"(?:key |main )?(?:results|summary|recap|formulas)[.:]?(?: |$)")
NULL_WORDS = _any_of(r"null under~\$ no~(?:linear~)?(?:relationship|effect|association)")
