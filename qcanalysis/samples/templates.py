"""A small made-up example of each kind of file, to download and fill in."""

_DAILY = """\
date,line,inspected,defective,notes
2026-03-02,A,200,6,
2026-03-02,B,150,4,
2026-03-03,A,200,9,
2026-03-03,B,150,5,
2026-03-04,A,200,5,new stencil
2026-03-04,B,150,3,
2026-03-05,A,180,7,
2026-03-05,B,150,6,
"""

_LOG = """\
timestamp,serial,station,result,failure mode
2026-03-02 06:00:10,SN0001,T1,PASS,
2026-03-02 06:01:25,SN0002,T2,FAIL,No contact
2026-03-02 06:02:05,SN0003,T1,FAIL,Leak
2026-03-02 06:03:40,SN0002,T2,PASS,
2026-03-02 06:04:15,SN0003,T1,FAIL,Leak
2026-03-02 06:05:30,SN0004,T2,PASS,
2026-03-02 06:06:20,SN0003,T1,FAIL,Leak
2026-03-02 06:07:45,SN0005,T2,PASS,
"""

_SUMMARY = """\
failure mode,attempt,count
PASS,1,880
PASS,2,72
PASS,3,9
No contact,1,80
No contact,2,10
No contact,3,2
Leak,1,40
Leak,2,38
Leak,3,37
"""

TEMPLATES: dict[str, bytes] = {"daily": _DAILY.encode(), "log": _LOG.encode(), "summary": _SUMMARY.encode()}
