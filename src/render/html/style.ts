/** The first six colours tell groups apart, also for most colour-blind readers. */
export const STYLE = `
:root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--well:#f3f4f7;--ink:#1b2029;--soft:#586170;--rule:#dde1e7;
--bad:#c22a2a;--good:#1d7a43;--unsure:#946200;--accent:#1f5fc4;--hit:#fde8e6;--idle:#dfe3e9;--on:#fff;
--g0:#c22a2a;--g1:#1f5fc4;--g2:#a86400;--g3:#7d3fb5;--g4:#0b7d77;--g5:#b02f7c;--g6:#586170}
@media(prefers-color-scheme:dark){:root{--page:#111419;--card:#1a1e26;--well:#12151b;--ink:#e5e8ee;--soft:#9ba5b5;
--rule:#303744;--bad:#ff8078;--good:#5fcf8b;--unsure:#ebb750;--accent:#7db1ff;--hit:#44211f;--idle:#333b49;--on:#111419;
--g0:#ff8078;--g1:#7db1ff;--g2:#ebb750;--g3:#c59bf5;--g4:#55cfc4;--g5:#f58cc8;--g6:#9ba5b5}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,sans-serif;overflow-wrap:anywhere}
main,footer{max-width:68rem;margin:auto;padding:1.25rem 1rem;display:grid;gap:.9rem;grid-template-columns:minmax(0,1fr)}
footer{padding-top:0;color:var(--soft);font-size:.85rem}
header,section{background:var(--card);border:1px solid var(--rule);border-radius:10px;padding:1rem 1.25rem}
header{border-left:6px solid var(--tone)}
h1{margin:0;font-size:1.7rem;line-height:1.25;color:var(--tone)}
h2{margin:0 0 .6rem;font-size:.78rem;letter-spacing:.07em;text-transform:uppercase;color:var(--soft)}
h3{margin:0;font-size:1rem}
p,ul,dl,figure,pre{margin:0}
:is(header,section,article)>*+*{margin-top:.55rem}
.bad{--tone:var(--bad)}.good{--tone:var(--good)}.unsure{--tone:var(--unsure)}
.title{display:flex;flex-wrap:wrap;align-items:center;gap:.3rem .8rem}
.above+.title{margin-top:.1rem}
.above,.note,dt,figcaption{color:var(--soft)}
.note,figcaption{font-size:.87rem}
.lead{font-size:1.08rem}
.badge{border:1px solid var(--rule);border-radius:1rem;padding:.05rem .65rem;font-size:.82rem;color:var(--soft)}
.pair{display:flex;flex-wrap:wrap;gap:.9rem}.pair>*{flex:1 1 24rem;min-width:0}
.tiles{display:grid;gap:.9rem;grid-template-columns:repeat(auto-fill,minmax(min(100%,26rem),1fr))}
@media(max-width:30rem){svg.chart{font-size:15px}}
dl{display:grid;grid-template-columns:fit-content(11rem) minmax(0,1fr);gap:.2rem 1.2rem}
dt{overflow-wrap:normal}dd{margin:0}
ul{padding-left:1.2rem}
code,pre,samp{font:.84rem/1.5 ui-monospace,SFMono-Regular,Menlo,Consolas,"DejaVu Sans Mono",monospace}
pre{padding:.55rem .75rem;background:var(--well);border-radius:6px;overflow:auto;max-height:32rem}
pre.command{white-space:pre-wrap;border-left:3px solid var(--accent);user-select:all;max-height:10rem}
pre.lines{white-space:pre-wrap;font-size:.78rem;max-height:44rem;padding:.4rem 0;border-top:1px solid var(--rule);border-radius:0 0 6px 6px}
.lines>*{display:block;padding:0 .75rem 0 5rem;text-indent:-5rem;color:inherit}
.lines>::before{content:attr(data-n);display:inline-block;width:4.2rem;margin-right:.8rem;text-indent:0;text-align:right;color:var(--soft)}
mark{background:var(--hit)}
.quote{background:var(--well);border-radius:6px}
.quote+.quote{margin-top:.3rem}
.quote>summary,p.quote{padding:.4rem .75rem .4rem 1.7rem;position:relative}
summary{cursor:pointer;border-radius:6px}
.quote>summary{list-style:none}.quote>summary::-webkit-details-marker{display:none}
.quote>summary::before{content:"";position:absolute;left:.7rem;top:.85rem;border:5px solid transparent;border-left:7px solid var(--accent)}
.quote[open]>summary::before{transform:translate(-3px,3px) rotate(90deg)}
.place{color:var(--soft);margin-right:.7rem}
:focus-visible{outline:2px solid var(--accent);outline-offset:2px}
a{color:var(--accent)}
.scroll{overflow-x:auto}
table{border-collapse:collapse;width:100%}
th,td{text-align:left;vertical-align:top;padding:.35rem .9rem .35rem 0;overflow-wrap:break-word}
th{color:var(--soft);font-weight:500;font-size:.87rem}td{border-top:1px solid var(--rule)}
.bar{display:block;height:.8rem;min-width:5rem;background:var(--idle);border-radius:4px;overflow:hidden}
.bar>span{display:block;height:100%;background:var(--tone,var(--accent))}
.meters{grid-template-columns:fit-content(14rem) minmax(5rem,1fr) auto;align-items:center}
svg{display:block;width:100%;height:auto;font-size:12px}svg text{fill:var(--soft)}
svg.chart{max-width:40rem}svg.lanes{min-width:44rem}
.rule{stroke:var(--rule)}.curve{fill:none;stroke:var(--accent);stroke-width:1.8;stroke-linejoin:round;stroke-linecap:round}
.curve.thin{stroke:var(--tone);stroke-width:1.2}.after{fill:var(--bad);opacity:.06}
.swatch{margin-left:.9rem;white-space:nowrap}
.swatch::before{content:"";display:inline-block;width:1rem;margin-right:.35rem;vertical-align:middle;border-top:3px solid var(--tone,var(--accent))}
.alarm{stroke:var(--bad);stroke-width:1.5;stroke-dasharray:4 3}svg text.alarm{fill:var(--bad);stroke:var(--card);stroke-width:5;stroke-dasharray:none;stroke-linejoin:round;paint-order:stroke;font-weight:600}
.first-fault{--tone:var(--bad)}.other-fault{--tone:var(--g3)}.fallout{--tone:var(--unsure)}.ruled-out{--tone:var(--soft)}
.lanes circle{fill:var(--tone)}.lanes .ruled-out circle{fill:var(--card);stroke:var(--tone)}
.lanes .link{stroke:var(--tone);opacity:.35;stroke-width:2}
.lanes text.number{fill:var(--on);font-weight:700}.lanes .ruled-out text.number{fill:var(--soft)}
.lanes text.lane{fill:var(--ink);font-size:13px}
article{display:block;padding-left:2.1rem;position:relative}
section>article{margin-top:.8rem}article>*+*{margin-top:.3rem!important}
.key{position:absolute;left:0;top:0;min-width:1.45rem;border-radius:.75rem;background:var(--tone);color:var(--on);font-size:.8rem;line-height:1.45rem;font-weight:700;text-align:center}
.part{color:var(--tone);font-weight:600}
.event+.event{margin-top:.1rem}
.event>:is(summary,p){display:grid;grid-template-columns:1.45rem 6.3rem minmax(0,1fr) 1rem;gap:.6rem;align-items:start;padding:.25rem}
.event .key{position:static}.event>.quote{margin:.2rem 0 .6rem}.event>summary:hover{background:var(--well)}
.event>summary::after{content:"";margin-top:.45rem;width:0;border:5px solid transparent;border-left:7px solid var(--accent)}
.event[open]>summary::after{transform:translate(-3px,3px) rotate(90deg)}
.grid{display:flex;flex-wrap:wrap;gap:3px;--cell:2.1rem}
.grid.many{--cell:14px;gap:2px}.grid.swarm{--cell:7px;gap:1px}
.grid i{min-width:var(--cell);height:var(--cell);border-radius:15%;background:var(--tone,var(--idle));color:var(--soft);font-style:normal;font-size:.72rem;line-height:var(--cell);text-align:center}
.grid i[class]{color:var(--on);font-weight:700}.grid i.ungrouped{--tone:var(--card);color:var(--soft);box-shadow:inset 0 0 0 1.5px var(--soft)}
${[0, 1, 2, 3, 4, 5, 6].map((index) => `.g${index}{--tone:var(--g${index})}`).join('')}
@media print{body{background:none}pre{max-height:none}*{print-color-adjust:exact}}
`;
