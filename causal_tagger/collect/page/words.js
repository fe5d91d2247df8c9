// Everything that the page says, as [Japanese, English].
export const WORDS = {
  site: ["文章の読み取り作業", "Reading task"],
  otherLanguage: ["English", "日本語"],
  instructions: ["作業の説明と例", "Instructions and examples"],
  theTitle: ["見出し語", "the title"],
  ruleTitle: [
    "百科事典の短い記事が順に表示されます。「見出し語」とは、その記事の題名のことです。",
    "You will see short encyclopedia articles in turn. “The title” is the subject of each one.",
  ],
  ruleStated: [
    "文章に書かれていることだけを選びます。見つからなければ「該当なし」を押します。",
    "Mark only what the text says. If there is nothing, press “Nothing here”.",
  ],
  ruleShort: [
    "意味が通じる範囲で短く選びます。当てはまる箇所はすべて選んでください。",
    "Keep each span as short as makes sense, and mark every place that applies.",
  ],
  ruleUnsure: ["迷った箇所も選び、「自信なし」に切り替えます。", "Mark doubtful places too, and switch them to “Unsure”."],
  ruleCheck: [
    "正解の決まった確認問題が含まれています。その結果によっては報酬の対象になりません。",
    "One article is a check with a known answer. If it is answered badly, the work may not be paid.",
  ],
  ruleKeys: [
    "キーボードでは、← → で移動し、最初と最後の文字で Enter を押します。",
    "With a keyboard, move with ← → and press Enter on the first and last characters.",
  ],
  start: ["作業を始める", "Start"],
  hint: ["文字をなぞるか、最初と最後の文字を順に押してください。", "Drag across the text, or tap the first and last characters."],
  hintLast: ["最後の文字を押してください。", "Now tap the last character."],
  sure: ["自信あり", "Sure"],
  unsure: ["自信なし", "Unsure"],
  remove: ["削除", "Remove"],
  nothing: ["該当なし", "Nothing here"],
  undo: ["元に戻す", "Undo"],
  previous: ["前へ", "Back"],
  next: ["次へ", "Next"],
  submit: ["提出する", "Submit"],
  thanks: ["ご協力ありがとうございました", "Thank you"],
  enterCode: ["依頼元のページに戻り、この完了コードを入力してください。", "Go back to the task's page and enter this completion code."],
  copy: ["コードをコピー", "Copy the code"],
  copied: ["コピーしました。", "Copied."],
  return: ["依頼元のページへ戻る", "Return to the task's page"],
  another: ["次のセットへ", "Do another set"],

  // The server's reasons for a refusal.
  finished: ["必要な回答がすべて集まりました。ご協力ありがとうございました。", "We have all the answers we need. Thank you for your interest."],
  busy: [
    "残りの文章は、ほかの方が作業中です。しばらくしてからもう一度お越しください。",
    "Others are working on the remaining articles. Please come back a little later.",
  ],
  exhausted: ["現在お願いできる作業はありません。ありがとうございました。", "There is no more work for you at present. Thank you."],
  expired: ["このセットは期限が切れました。ページを再読み込みしてください。", "This set has expired. Please reload the page."],
  unknown: ["このセットは、作業を始めたブラウザーで開いてください。", "Please open this set in the browser where you started it."],
  cookies: ["Cookie を有効にして、再読み込みしてください。", "Please allow cookies and reload the page."],
  link: ["リンクが正しくありません。依頼元のページから開き直してください。", "This link is not right. Please open it again from the task's page."],
  throttled: ["混み合っています。少し待ってからもう一度お試しください。", "Too many requests. Please wait a little and try again."],
  oversized: ["選んだ箇所が多すぎて送信できません。", "There are too many spans to send."],
  invalid: ["回答を読み取れませんでした。ページを再読み込みしてください。", "The answers could not be read. Please reload the page."],
  offline: [
    "サーバーに接続できません。回答はこの端末に残っていますので、もう一度お試しください。",
    "The server cannot be reached. Your answers are kept on this device; please try again.",
  ],
};
