# What workers read before they start. {title} stands for the article's title, and [brackets] show the spans to mark.
PRO:
  question:
    ja: 「{title}」が引き起こすもの・増やすものは？
    en: What does “{title}” cause or increase?
  explanation:
    ja: 見出し語が起きたり増えたりした結果、起きる・増えると書かれているもの（症状、被害、効果、目的など）を選びます。見出し語の原因は選びません。
    en: Mark what the text says happens or grows as a result of the title, such as symptoms, damage, effects and aims. Do not mark the title's causes.
  examples:
    - title: 寝不足
      text: 寝不足は夜更かしによって起こり、[頭痛]や[集中力の低下]を招く。
      note:
        ja: 「夜更かし」は原因なので選びません。並んでいるものは一つずつ選びます。
        en: 夜更かし (staying up late) is a cause, so it is left out. List items are marked one by one.
    - title: 打ち水
      text: 打ち水は、[涼しさ]をもたらし、土ぼこりを抑える。
      note:
        ja: 「土ぼこり」は減るものなので選びません。
        en: 土ぼこり (dust) is reduced, so it is left out.
SUP:
  question:
    ja: 「{title}」が防ぐもの・減らすものは？
    en: What does “{title}” prevent or reduce?
  explanation:
    ja: 見出し語が起きたり増えたりした結果、止まる・減ると書かれているもの（予防、治療、規制、破壊の対象など）を選びます。見出し語への対策は選びません。
    en: Mark what the text says stops or shrinks as a result of the title, such as what it prevents, treats, bans or destroys. Do not mark remedies for the title.
  examples:
    - title: 打ち水
      text: 打ち水は、涼しさをもたらし、[土ぼこり]を抑える。
      note:
        ja: 「を抑える」は含めず、抑えられるものだけを選びます。
        en: Mark only the thing that is kept down, without the verb を抑える.
    - title: 寝不足
      text: 寝不足は[集中力]の低下を招くが、昼寝で和らぐ。
      note:
        ja: 減るのは「集中力」です。「昼寝」は対策なので選びません。
        en: What falls is 集中力 (concentration). 昼寝 (a nap) is a remedy, so it is left out.
PRO_BY:
  question:
    ja: 「{title}」を引き起こすもの・増やすものは？
    en: What causes or increases “{title}”?
  explanation:
    ja: 見出し語を起こす・増やすと書かれているもの（原因、きっかけ、危険因子、背景など）を選びます。見出し語がもたらす結果は選びません。
    en: Mark what the text says brings about or increases the title, such as causes, triggers, risk factors and background. Do not mark the title's effects.
  examples:
    - title: 寝不足
      text: 寝不足は[夜更かし]や[騒音]によって起こり、頭痛を招く。
      note:
        ja: 「頭痛」は結果なので選びません。並んでいるものは一つずつ選びます。
        en: 頭痛 (headache) is an effect, so it is left out. List items are marked one by one.
    - title: 窓の結露
      text: 窓の結露は[室内外の温度差]で生じ、換気で防げる。
      note:
        ja: 「換気」は対策なので選びません。
        en: 換気 (airing the room) is a remedy, so it is left out.
SUP_BY:
  question:
    ja: 「{title}」を防ぐもの・減らすものは？
    en: What prevents or reduces “{title}”?
  explanation:
    ja: 見出し語を止める・減らすと書かれているもの（治療、予防、対策、規制など）を選びます。見出し語によって減るものは選びません。
    en: Mark what the text says stops or reduces the title, such as treatments, precautions, countermeasures and laws. Do not mark what the title itself reduces.
  examples:
    - title: 窓の結露
      text: 窓の結露は室内外の温度差で生じ、[換気]や[二重窓]で防げる。
      note:
        ja: 「室内外の温度差」は原因なので選びません。並んでいるものは一つずつ選びます。
        en: 室内外の温度差 (the difference in temperature) is a cause, so it is left out. List items are marked one by one.
    - title: 寝不足
      text: 寝不足は集中力の低下を招くが、[昼寝]で和らぐ。
      note:
        ja: 「集中力」は寝不足によって減るものなので選びません。
        en: 集中力 (concentration) is reduced by the title, so it is left out.
