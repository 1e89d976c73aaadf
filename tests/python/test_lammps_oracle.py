"""Deterministic scripts give what LAMMPS gives."""

from pathlib import Path

import pytest

from lammps_support import (OPENING, PAIRS, assert_agree, assert_same_text, needs_lammps, run_in,
                            table_lines, tables, write_start)

pytestmark = [needs_lammps, pytest.mark.usefixtures("loup")]

NVE = "fix move all nve\n"
WALLED = "boundary p p f"
FLAT = "dimension 2"
SLAB = "region slab block INF INF INF INF 0.5 4 units box\n"


def script(body, columns="", before="", after="run 100", pairs=PAIRS, modify=""):
    """Lines may be joined with semicolons."""
    return (OPENING.format(before=before) + pairs + f"""
{body}
thermo 20
thermo_style custom step temp pe etotal press pxx pxy vol {columns}
thermo_modify format float %.12g {modify}
{after}
write_dump all custom out.last id type xu yu zu vx vy vz modify sort id
""").replace(";", "\n")


def vector(name, length):
    return " ".join(f"{name}[{k}]" for k in range(1, length + 1))


FORCES = {
    "keywords": script(NVE, "elapsed elaplong dt time atoms ke enthalpy evdwl ecoul epair ebond "
                       "eangle edihed eimp emol elong etail density lx ly lz xlo xhi ylo yhi zlo "
                       "zhi xy xz yz xlat ylat zlat bonds pyy pzz pxz pyz fmax fnorm ecouple "
                       "econserve", after="run 50;timestep 0.002;run 50 start 10 stop 200"),
    "shift": script(NVE + "pair_modify shift yes mix arithmetic", modify="norm no"),
    "tail": script(NVE + "pair_modify tail yes mix sixthpower", "etail evdwl"),
    "wildcards": script(NVE + "pair_coeff * 2* 0.5 0.95 2.0;pair_coeff *1 1 1.2 1.0",
                        after="run 50;pair_style lj/cut 1.8;run 50"),
    "smooth": script(NVE + "pair_style lj/smooth/linear 2.2;pair_coeff * * 1 1"),
    "soft": script(NVE + "pair_style soft 1.3;pair_coeff 1 1 10;pair_coeff 2 2 30 1.5"),
    "none": script(NVE + "pair_style none;atom_modify sort 0 0"),
    "exclude type": script(NVE + "neigh_modify exclude type 1 2",
                           after="run 20;neigh_modify exclude none;run 20"),
    "exclude group": script(NVE + "neigh_modify exclude group heavy heavy"),
}

FIXES = {
    "frozen": script("fix 1 light nve"),
    "nve/limit": script("fix 1 all nve/limit 0.004"),
    "nvt": script("fix 1 all nvt temp 1.5 1.5 0.2", "c_1_temp",
                  after="run 40;velocity all scale 1.2;run 30;mass 1 1.1;run 30"),
    "nvt drag": script("fix 1 all nvt temp 1.0 1.0 0.2 drag 1.5"),
    "npt drag": script("fix 1 all npt temp 1.5 1.5 0.2 aniso 1 1 1 drag 2", "lx lz"),
    "nvt minimize": script("fix 1 all nvt temp 0.5 0.5 0.2", after="run 50;thermo_style custom "
                           "step pe;minimize 0 0 0 0;thermo_style custom step temp;run 50"),
    "nvt ramp": script("fix 1 all nvt temp 1.0 1.5 0.2"),
    "nvt from rest": script("fix 1 all nvt temp 1 1 0.2;velocity all set 0 0 0"),
    "nvt anew": script("fix 1 all nvt temp 1.5 1.5 0.2 tchain 1",
                       after="run 50;fix 1 all nvt temp 1 1 0.2 tchain 5;run 50"),
    "nvt groups": script("fix 1 light nvt temp 1.5 1.5 0.2;fix 2 heavy nvt temp 0.5 0.5 0.3;"
                         "compute_modify 2_temp extra/dof 0"),
    "nvt partial": script("fix 1 all nvt temp 1.5 1.5 0.2;compute t all temp/partial 0 1 1;"
                          "fix_modify 1 temp t", "c_t"),
    "npt iso": script("fix 1 all npt temp 1.5 1.5 0.2 iso 1 3 1;pair_modify tail yes",
                      "xlo", after="run 50;mass 1 1.1;run 50"),
    "npt ramp": script("fix 1 all npt temp 1.0 1.5 0.2 iso 1 1 1", after="run 100 stop 1000"),
    "npt aniso": script("fix 1 all npt temp 1.5 1.5 0.2 aniso 1 1 1", "lx ly lz"),
    "npt z": script("fix 1 all npt temp 1.5 1.5 0.2 z 2 2 1 pchain 0", "lx lz"),
    "npt xy": script("fix 1 all npt temp 1.5 1.5 0.2 x 1 1 1 y 1 1 1 z 3 3 1 couple xy", "lx lz"),
    "temp/rescale": script(NVE + "fix 2 all temp/rescale 4 1.0 2.0 0.02 0.5", "f_2 econserve",
                           modify="norm no"),
    "temp/rescale region": script(
        NVE + SLAB + "compute t all temp/region slab;variable t equal 1+step/100;"
        "fix 2 all temp/rescale 5 v_t 1 0.0 1.0;fix_modify 2 temp t", "c_t f_2"),
    "temp/rescale other group": script(
        NVE + "compute t light temp;fix 2 all temp/rescale 5 1 1 0 1;fix_modify 2 temp t"),
    "temp/berendsen": script(NVE + "fix 2 heavy temp/berendsen 1.0 2.0 0.1", "f_2",
                             after="run 50 start 0 stop 100;run 50 start 0 stop 100"),
    "momentum": script(NVE + "fix 2 light momentum 7 linear 1 0 1"),
    "momentum angular": script(NVE + "fix 2 all momentum 7 linear 1 1 0 angular rescale"),
    "recenter": script(
        NVE + "lattice sc 0.5;fix 2 light recenter INIT NULL 1.8 shift all;compute c light com;"
        "fix 3 all wall/lj93 zlo EDGE 1 1 3", "c_c[*]", WALLED,
        "change_box all z delta -0.5 2;run 50;displace_atoms all move 0.3 0 0;run 50"),
    "recenter some": script(NVE + "fix 2 heavy recenter INIT NULL INIT units box"),
    "recenter npt": script("fix 1 all npt temp 1.5 1.5 0.2 iso 1 1 1;compute c heavy com;"
                           "fix 2 heavy recenter 0.3 INIT 0.9 units fraction shift all", "c_c[*]"),
    "setforce": script(NVE + "fix 2 heavy setforce 0 NULL 0.5", vector("f_2", 3)),
    "setforce variable": script(
        NVE + SLAB + "variable f atom -0.5*vx*mass;fix 2 all setforce v_f NULL 0 region slab",
        vector("f_2", 3)),
    "addforce": script(NVE + "fix 2 heavy addforce 1 0 -2;fix_modify 2 energy yes",
                       "f_2 " + vector("f_2", 3)),
    "addforce variable": script(
        NVE + "variable f atom sin(2*PI*y/ly);variable e atom cos(2*PI*y/ly);"
        "variable g equal ramp(0,2);"
        "variable h equal -3*xcm(light,z);fix 2 all addforce v_f 0 0 energy v_e;"
        "fix 3 light addforce 0 v_g v_h every 2", "f_2 f_3"),
    "aveforce region": script(NVE + SLAB + "fix 2 heavy aveforce 0.2 NULL 0 region slab",
                              vector("f_2", 3)),
    "aveforce": script(NVE + "variable f equal time;fix 2 heavy aveforce NULL -1 v_f",
                       vector("f_2", 3)),
    "gravity": script(NVE + "variable g equal swiggle(1,1,0.3);fix 2 light gravity 2 vector 0 0 3;"
                      "fix 3 heavy gravity v_g chute 24;fix 4 all gravity 1 spherical 30 100",
                      "f_2", WALLED, "change_box all z delta -2 2;run 100"),
    "viscous": script(NVE + "fix 2 all viscous 0.8 scale 2 3", after="run 50;run 50"),
    "wall/reflect": script(NVE + "fix 2 all wall/reflect zlo -0.55 zhi EDGE units box",
                           before=WALLED),
    "wall/lj93": script(NVE + "fix 2 all wall/lj93 zlo EDGE 1 0.5 2 zhi 6 2 0.7 2.5;"
                        "fix_modify 2 energy yes", "f_2 f_2[1] f_2[2]", WALLED),
    "wall/lj126": script(NVE + "variable z equal vdisplace(-1.5,0.5);"
                         "fix 2 all wall/lj126 zlo v_z 1 1 2.5 zhi EDGE 1 0.5 1", "f_2 f_2[1]",
                         WALLED),
    "walls on all sides": script(
        NVE + "lattice none 2;fix 2 all wall/reflect xlo -0.35 xhi EDGE;"
        "fix 3 all wall/lj93 ylo -0.6 1 0.5 2 yhi 3 1 0.5 2;fix_modify 3 energy yes;"
        "compute f all pe fix", "c_f f_3[1] f_3[2]", "boundary f f p"),
    "addforce region": script(
        NVE + "region ball sphere 2 2 2 2 units box;fix 2 all addforce 3 0 0 region ball",
        vector("f_2", 3)),
    "settings of no effect": script(
        NVE + "run_style verlet;comm_style brick;comm_modify vel yes;balance 1.1 shift x 5 1.1;"
        "suffix off;echo both;neigh_modify one 1000 page 50000",
        before="newton on;processors * * *", after="run 50 post no;run 50 pre yes"),
    "unfix": script(NVE + "fix 2 all addforce 1 0 0", after="run 50;unfix 2;run 100 upto"),
    "shrink-wrapped": script(NVE + "neigh_modify check no", "xlo xhi ylo yhi", "boundary s m p"),
}

COMPUTES = {
    "temp": script(NVE + SLAB + "compute a light temp;compute b all temp/partial 1 0 1;"
                   "compute c heavy temp/region slab;compute d heavy ke;compute e all pe pair;"
                   "compute_modify b extra/dof 7", "c_a c_a[*] c_b c_b[*] c_c c_c[*] c_d c_e"),
    "pressure": script(NVE + "compute t light temp;compute a all pressure t;"
                       "compute b all pressure NULL virial;compute c all pressure t ke",
                       "c_a c_a[*] c_b c_b[2*4] c_c ke", modify="temp t"),
    "another pressure": script(NVE + "compute t heavy temp;compute_modify t extra 0;"
                               "compute p all pressure t ke pair", modify="press p flush yes"),
    "motion": script(NVE + "compute a light msd;compute b all msd com yes;compute c heavy vacf;"
                     "compute d light com;compute e heavy gyration",
                     "c_a[*] c_b[*] c_c[*] c_d[*] c_e c_e[*]"),
    "temp/com": script(
        NVE + "velocity light set 1 NULL NULL sum yes units box;compute t light temp/com;"
        "compute p all pressure t;compute s all stress/atom t ke;compute r light reduce sum c_s[*];"
        "compute z all chunk/atom bin/1d z lower 0.5 units reduced;"
        "fix a light ave/chunk 10 2 20 z temp bias t file out.a", "c_t c_t[*] c_p c_p[*] c_r[*]",
        after="run 40;velocity light scale 2 temp t bias no;run 40"),
    "displace/atom": script(
        NVE + "compute a light displace/atom;compute r all reduce max c_a[4];"
        "dump 1 all custom 50 out.a id c_a[*];dump_modify 1 sort id", "c_r"),
    "coord/atom": script(
        NVE + "group few id 1:90;compute a all coord/atom cutoff 1.3;"
        "compute b light coord/atom cutoff 2 1 2 *;compute c all coord/atom cutoff 1.6 group few 2;"
        "dump 1 all custom 50 out.a id c_a c_b[*] c_c;dump_modify 1 sort id",
        after="run 50;neigh_modify exclude type 1 2;run 50"),
    "per atom": script(
        NVE + SLAB + "compute k all ke/atom;compute p all pe/atom;compute s all stress/atom NULL;"
        "compute w all stress/atom NULL virial;compute j light heat/flux k p w;"
        "compute t all temp/partial 1 0 0;compute b heavy stress/atom t ke;"
        "variable u atom c_k+mass*vx^2*gmask(light)+rmask(slab)+grmask(heavy,slab);"
        "compute a all reduce sum c_k c_p c_s[*];compute m light reduce min vx v_u;"
        "compute n all reduce max fx;compute v heavy reduce ave c_p;compute q all reduce sumsq vy;"
        "compute r all reduce/region slab avesq vz;"
        "dump 1 all custom 50 out.atoms id c_k c_p c_s[*] c_b[1] c_b[2] v_u;dump_modify 1 sort id",
        "c_j[*] c_a[*] c_m[*] c_n c_v c_q c_r"),
    "rdf": script(NVE + "compute a all rdf 20;compute b all rdf 10 1 1 1 2 2 * cutoff 2.0;"
                  "compute c light rdf 5;fix a all ave/time 5 4 20 c_a[*] file out.a mode vector;"
                  "fix b all ave/time 10 1 20 c_b[*] file out.b mode vector ave running overwrite",
                  "c_c[3][2] f_a[9][2]", after="run 100;uncompute c"),
    "functions": script(
        NVE + SLAB + "variable a equal count(light,slab)+mass(heavy)+xcm(light,x)+vcm(heavy,y);"
        "variable b equal fcm(light,z)+ke(heavy,slab)+gyration(all)+angmom(light,x);"
        "variable c equal torque(light,y)+inertia(heavy,xy)+1000*omega(all,z);"
        "variable d equal bound(all,zmax,slab)+pe+cwiggle(1,2,0.7);"
        "variable e equal stagger(30,7)+logfreq(10,3,10)+logfreq2(10,18,10)+stride(0,1000,30);"
        "variable i equal 17;variable f equal vx[3]+mass[v_i]+c_thermo_temp[2]",
        "v_a v_b v_c v_d v_e v_f", "atom_modify map array"),
}

AVERAGES = {
    "print": script(NVE + 'variable t equal temp;fix 2 all print 25 "$(step) $t" screen no '
                    'file out.a;fix 3 all print 40 "$(pe:%.4f)" append out.b screen no title E',
                    after="run 50;print between append out.b;run 50"),
    "vector": script(NVE + "fix a all vector 5 c_thermo_temp;"
                     "fix b all vector 10 c_thermo_temp c_thermo_press[2];"
                     "variable a equal slope(f_a);variable b equal trap(f_b[2]);"
                     "variable c equal sum(f_a)+min(f_b[1])+max(f_a)+ave(f_a)", "v_a v_b v_c",
                     after="run 40;run 60"),
    "ave/time": script(
        NVE + "variable s equal step;fix a all ave/time 2 5 20 c_thermo_pe v_s file out.a;"
        "fix b all ave/time 1 1 10 c_thermo_press[*] file out.b ave window 3 start 30 off 2;"
        "fix c all ave/time 5 2 10 c_thermo_temp ave running file out.c format %20.10f "
        "title1 one title2 two;fix d all ave/time 1 1 20 c_thermo_press mode vector file out.d",
        "f_a[1] f_a[2] f_c f_d[3]", after="run 35;run 65"),
    "ave/correlate": script(
        NVE + "fix a all ave/correlate 2 6 20 c_thermo_press[4*6] file out.a ave running;"
        "fix b all ave/correlate 5 4 20 c_thermo_temp c_thermo_press type full prefactor 2 "
        "start 25 file out.b;fix c all ave/correlate 1 3 50 c_thermo_press[1*3] type auto/upper "
        "file out.c;fix d all ave/correlate 1 3 50 c_thermo_press[1*3] type lower title3 lower "
        "file out.d;"
        "variable a equal trap(f_a[3])", "v_a", after="run 40;run 60"),
    "ave/chunk": script(
        NVE + "compute z all chunk/atom bin/1d z lower 0.125 units reduced;compute k all ke/atom;"
        "compute t all temp/partial 0 1 1;variable v atom vx*vy;"
        "fix a all ave/chunk 2 5 20 z vx fz density/number density/mass mass temp c_k v_v "
        "file out.a;fix b light ave/chunk 2 5 20 z vx temp density/mass norm sample file out.b;"
        "compute y all chunk/atom bin/1d y lower 2;compute x all chunk/atom bin/1d x lower 2;"
        "fix c all ave/chunk 2 5 20 y vx temp mass norm none ave running file out.c;"
        "fix d all ave/chunk 1 1 20 x temp bias t adof 2 cdof -1 ave window 2 file out.d",
        "f_a[2][3]"),
    "chunk format": script(
        NVE + "compute z all chunk/atom bin/1d z lower 2 nchunk once units box;"
        "fix a all ave/chunk 5 2 20 z vx density/mass format %12.4e file out.a"),
    "chunk/atom": script(
        NVE + SLAB + "compute a all chunk/atom bin/2d x center 2 y 0.3 1.5 units box;"
        "compute b light chunk/atom bin/1d x lower 1 bound x 0.5 3.5 region slab units box;"
        "compute c all chunk/atom type;compute d all chunk/atom bin/3d x upper 4 y lower 4 "
        "z lower 3 ids once discard yes;"
        + "".join(f"fix {c} all ave/chunk 10 2 50 {c} density/number vx file out.{c};"
                  for c in "abcd")),
}

DUMPS = {
    "styles": script(
        NVE + "neigh_modify check no;dump a all atom 50 out.a;dump b light xyz 30 out.b;"
        "dump c all custom 50 out.c.gz id type mass x y z xs ys zs xsu ysu zsu ix iy iz fx fy fz;"
        "dump d heavy atom 50 out.d.*;dump e all xyz 100 out.e;dump f all custom/gz 50 out.f.gz id;"
        "dump_modify d scale no image yes pad 5;dump_modify e element Ar Kr;"
        + "".join(f"dump_modify {d} sort id;" for d in "abcdef"),
        after="run 50;undump b;run 50"),
    "keywords": script(
        NVE + SLAB + "variable s equal logfreq(2,3,5);dump a all custom 7 out.a id element vx;"
        "dump b all custom 20 out.b id type vx vy;dump c all custom 25 out.c id vx vy;"
        "dump_modify a sort id every v_s first yes element A B region slab time yes units yes;"
        "dump_modify b sort id thresh vx > 0.5 thresh type != 1 delay 30 format float %.3f;"
        "dump_modify c sort id format line '%5d %.2f %.4e' format 3 %.1f append yes"),
    "write_dump": script(
        NVE + "neigh_modify check no;dump a all atom/gz 50 out.a.gz;dump_modify a sort id",
        after="run 50;write_dump all atom out.b modify sort id;"
        "write_dump light xyz out.c modify sort id element Ar Kr"),
    "reset_timestep": script(
        NVE + "dump a all custom 20 out.a id vx;dump_modify a sort id",
        after="run 30;undump a;reset_timestep 1000;run 30;timestep 0.001;reset_timestep 0;"
        "dump a all custom 20 out.b id vx;dump_modify a sort id;run 40"),
    "run every": script(NVE, "elapsed", after='run 100 every 30 "velocity all scale 1.0" '
                        '"print $(temp) append out.a"'),
    "thermo": OPENING.format(before="boundary p p s") + PAIRS + NVE + "neigh_modify check no\n"
    "variable s equal logfreq(10,3,10)\nthermo v_s\nrun 100\nthermo_style one\nthermo 0\nrun 5",
}

RARE_KEYWORDS = {
    "defaults spelt out": script(
        "fix 1 all npt temp 1.5 1.5 0.2 iso 1 1 1 tchain 2 pchain 1 tloop 1 ploop 1 drag 0 mtk yes "
        "dilate all;kspace_style none;"
        "neighbor 0.8 nsq;neigh_modify once no cluster no binsize 2;"
        "compute m all msd average no;compute_modify thermo_temp dynamic/dof yes;"
        "fix_modify 1 dynamic/dof no", "c_m[4]", "units lj;atom_style atomic",
        "run 50;thermo_modify line one;run 50"),
    "side walls": script(
        NVE + "lattice sc 0.5;fix 2 all wall/lj93 xlo -1.2 1 0.5 2 xhi 5 1 0.7 2 fld no pbc no;"
        "fix 3 light wall/lj126 ylo -1.6 1 0.9 2 yhi 6.3 2 0.8 1.5 units box fld no pbc no;"
        "fix 4 heavy wall/reflect ylo -0.55 yhi 5.25 units box;"
        "fix 5 heavy wall/lj126 xlo -1.3 1 0.8 2 xhi 5.1 1 0.8 2;fix_modify 2 energy yes virial no;"
        "compute p all pressure NULL fix;compute s all stress/atom NULL fix;"
        "compute r all reduce sum c_s[1]", "f_2 f_2[*] f_3 f_3[*] f_5 f_5[*] c_p c_r",
        "boundary f f p", "change_box all x delta -2 2 y delta -2 2;run 100"),
    "reduce": script(
        NVE + SLAB + "".join(f"compute {mode} light reduce/region slab {mode} vx fy;"
                             for mode in ("sum", "min", "ave", "sumsq")) +
        "compute q heavy reduce avesq vx x", "c_sum[*] c_min[*] c_ave[*] c_sumsq[*] c_q[*]"),
    "titles": script(
        NVE + "compute z all chunk/atom bin/1d z lower 2 compress no limit 0 nchunk every;"
        "fix a all ave/chunk 5 2 20 z vx file out.a overwrite ave running title1 a title2 b "
        "title3 c;fix b all ave/correlate 2 3 20 c_thermo_temp file out.b ave running overwrite "
        "title1 a title2 b;fix c all ave/time 1 1 20 c_thermo_press mode vector file out.c "
        "title3 c;fix d all ave/correlate 2 3 20 c_thermo_press[1*3] type upper file out.d;"
        "fix e all ave/correlate 2 3 20 c_thermo_press[1*3] type auto/lower file out.e "
        "title3 c"),  # that LAMMPS leaves the autocorrelations out of its own heading
    "dump_modify": script(
        NVE + "neigh_modify check no;dump a all custom 50 out.a id x proc xsu;"
        "dump b all atom 50 out.b;dump c all custom 50 out.c id vx;"
        "dump_modify a sort id header no pbc yes flush no buffer no;"
        "dump_modify b sort id header no;"
        "dump_modify c sort id thresh vx > 0 thresh none format int %4d",
        after="run 50;write_dump all atom/gz out.d.gz modify sort id image yes;"
        "write_dump heavy custom/gz out.e.gz id vx modify sort id;"
        "write_dump all xyz/gz out.f.gz modify sort id"),
    "velocity": script(
        NVE + "lattice sc 0.7;compute t all temp/partial 1 1 0;"
        "velocity light ramp vy -1 1 z 0 3 sum yes units box;velocity heavy ramp vz 0 1 x 1 4;"
        "velocity all scale 1.5 temp t bias no dist gaussian mom yes rot yes loop geom;"
        "velocity heavy set 1 NULL NULL sum yes mom yes;velocity light zero linear units box;"
        "velocity light scale 1 sum yes", after="run 20"),
    "velocity create": OPENING.format(before="") + PAIRS + (
        "compute t light temp/partial 1 0 1;compute h heavy temp;"
        "velocity light create 2 5 temp t mom no loop geom units box;"
        "velocity heavy create 0 5 sum yes loop local;thermo_style custom c_t c_h;run 0;"
        "velocity heavy create 3 5 mom yes;variable v equal vcm(heavy,x);"
        "thermo_style custom c_t c_h v_v;run 0\n").replace(";", "\n"),
    "read_dump": script(
        NVE + "dump 1 all custom 20 all.dump id xs ys zs vx vy vz ix iy iz;"
        "dump_modify 1 format float %.15g",
        after="run 40;undump 1;read_dump all.dump 20 x y z vx ix iy iz scaled yes "
        "replace yes purge no add no format native;run 20"),
    "restart npt": script(
        "fix 1 all npt temp 1.5 1.5 0.2 x 1 1 1 z 4 4 1", "lx lz",
        after="run 50;write_restart r;clear;read_restart r remap;neigh_modify every 1 delay 0;"
        "fix 1 all npt temp 1.5 1.5 0.2 x 1 1 1 z 4 4 1;thermo_style custom temp lx lz;run 50"),
    "restart nvt": script(
        "fix 1 light nvt temp 1.5 1.5 0.2;fix 2 heavy nve;compute d light displace/atom;"
        "compute v all vacf", after="run 50;write_restart r;clear;read_restart r;"
        "neigh_modify every 1 delay 0;fix 1 light nvt temp 1.5 1.5 0.2;fix 2 heavy nve;"
        "compute d light displace/atom;compute v all vacf;compute r all reduce sum c_d[4];"
        "thermo_style custom step temp c_r c_v[4];run 50"),
}

CASES = FORCES | FIXES | COMPUTES | AVERAGES | DUMPS | {
    "rare: " + name: text for name, text in RARE_KEYWORDS.items()}


@pytest.mark.parametrize("name", CASES)
def test_a_liquid(name):
    write_start()
    assert_agree(CASES[name])


@pytest.mark.parametrize("body", [
    NVE + "fix 2 all gravity 1 chute 20;compute r all rdf 9;"
    "fix r all ave/time 10 1 10 c_r[*] mode vector file out.r",
    "fix 1 all npt temp 1 1 0.2 iso 1 1 1",
    NVE + "fix 2 all temp/berendsen 1 1 0.1;compute c all chunk/atom bin/1d y lower 2;"
    "fix c all ave/chunk 5 2 50 c temp density/number file out.c"])
def test_two_dimensions(body):
    write_start(dimension=2)
    assert_agree(script(body + ";fix flat all enforce2d", "density lz pzz", FLAT))


@pytest.mark.parametrize("units, epsilon, speed", [("real", 0.238, 0.002), ("metal", 0.0103, 2)])
def test_units(units, epsilon, speed):
    write_start(length=3.4, speed=speed, mass=39.95)
    tau = 0.4 / speed
    assert_agree(script(
        f"fix 1 all npt temp 150 150 {tau} iso 500 500 {5 * tau};compute k all ke/atom;"
        "compute p all pe/atom;compute s all stress/atom NULL virial;"
        "compute j all heat/flux k p s;"
        "compute c all chunk/atom bin/1d x lower 0.5 units reduced;"
        "fix c all ave/chunk 1 1 50 c density/mass temp file out.c;"
        "fix g all gravity 0.001 vector 0 0 1;fix v all viscous 0.01", "density enthalpy c_j[*] dt",
        f"units {units}", pairs=f"pair_style lj/cut 8.5;pair_coeff * * {epsilon} 3.4\n"))


@pytest.mark.parametrize("style, bonds", [
    ("bond", "bond_style harmonic;bond_coeff 1 100 1.0;bond_coeff 2 50 1.1"),
    ("molecular", "bond_style fene;bond_coeff * 30 1.5 1 1;special_bonds fene"),
    ("full", "bond_style harmonic;bond_coeff * 100 1.1;special_bonds lj/coul 1 0 1")])
def test_bonds(style, bonds):
    write_start(style=style)
    assert_agree(script(
        NVE + bonds + ";compute p all pe/atom bond;compute s all stress/atom NULL pair;"
        "compute w all stress/atom NULL bond;compute b all pressure NULL bond;compute r all rdf 9;"
        "compute n all coord/atom cutoff 2.4;compute sum all reduce sumsq c_n;"
        "compute m all chunk/atom molecule;group some molecule 2:9:3;"
        "fix m some ave/chunk 1 1 50 m vx file out.m;"
        "fix r all ave/time 10 1 10 c_r[*] mode vector file out.r;"
        "dump 1 all custom 50 out.a id mol c_p c_s[1] c_w[4];dump_modify 1 sort id",
        "ebond emol bonds c_b c_sum", f"atom_style {style}",
        "run 100;write_data state.data pair ij;write_data plain.data nocoeff"))
    # Each program reads what the other has written.
    again = (f"atom_style {style};pair_style lj/cut 2.5;{bonds.split(';')[0]};"
             "read_data ../{}/state.data;replicate 2 1 1;thermo_style custom ke epair ebond;run 0")
    theirs = table_lines(run_in("lammps", again.format("loup").replace(";", "\n")))[0]
    ours = table_lines(run_in("loup", again.format("lammps").replace(";", "\n")))[0]
    assert_same_text(ours, theirs, 1e-5, "again")  # LAMMPS writes coefficients with six digits
    assert "Coeffs" not in Path("loup/plain.data").read_text()


BOX = "region box block 0 4 -1 3 0 3;create_box 3 box;"
SETUPS = {
    **{style: f"lattice {style} 0.9;{BOX}create_atoms 1 box"
       for style in ("sc", "bcc", "fcc", "hcp", "diamond")},
    **{style: f"dimension 2;boundary p s p;lattice {style} 0.7 origin 0.1 0 0;"
       "region box block 0 5 0 4 -0.1 0.1;create_box 1 box;create_atoms 1 box"
       for style in ("sq", "sq2", "hex")},
    "oriented": "units metal;boundary f m s;lattice fcc 4 orient x 1 1 0 orient y -1 1 0 "
    f"origin 0.1 0.2 0.3;{BOX}create_atoms 2 box basis 3 1",
    "custom": "lattice custom 1.1 a1 1 0 0 a2 0.5 1 0 a3 0 0 2 basis 0 0 0.1 basis 0.3 0.4 0.5 "
    f"spacing 1 1 2;{BOX}create_atoms 1 box",
    "regions": f"lattice fcc 0.9;{BOX}region a sphere 1 1 1 1.2;region b cylinder y 3 2 0.9 INF 2;"
    "region c block EDGE 3 INF INF 1 EDGE side out units box;region u union 2 a b;"
    "region i intersect 2 u c;create_atoms 1 region u;set region i type 2;region a delete;"
    "create_atoms 3 single 0.1 2.6 2.7;create_atoms 3 single -1 0.1 9.1 units box remap yes",
    "groups": f"lattice sc 1;{BOX}create_atoms 1 box;group a id 1:20:3 40;group b id <> 10 30;"
    "group c intersect a b;group d subtract b a;group e id >= 45;group e union e c;"
    "variable v atom x>2.5;group f variable v;group a clear;group a id 2;group g empty;"
    "set group d type 2;set group e vx 1.5 image 1 NULL -2;set group f vy v_v;set group a z 0.3;"
    "set atom 5*7 type 3;set type 3 vz -1;group b delete;delete_atoms group c compress no",
    "cut out": f"lattice sc 1.1;{BOX}region a sphere 2 1 1 1.3 side out units box;"
    "region b cylinder z 1 1 1.5 0 2 units box;region u intersect 2 a b side out;"
    "create_atoms 1 region u;group g region b;set group g x 0.25 y 0.5;"
    "change_box all x scale 2 set y scale 2 remap ortho",
    "displace": f"lattice sc 1.2;{BOX}create_atoms 1 box;group a id 1:20;variable d atom 0.1*y;"
    "displace_atoms a move 0.3 v_d -4.2;displace_atoms all ramp x 0 0.5 z 0.5 2 units box;"
    "displace_atoms a rotate 1 1 1 1 2 3 40;region r sphere 2 1 1 1.1;"
    "delete_atoms region r compress no",
    "box units": f"lattice bcc 0.7;{BOX}region a sphere 2 1 1 1.5 side out;"
    "region b cylinder x 1 1 1.2 0 2 side out;region u union 2 a b side out units box;"
    "region i intersect 2 a b units box;create_atoms 1 region u basis 2 2 units box;"
    "create_atoms 3 region i basis 1 2;group a id 1:9;displace_atoms a move 0.3 0 1 units box;"
    "displace_atoms a rotate 1 2 1 0 0 1 70 units box;replicate 1 2 1 bbox",
    "velocity": f"lattice sc 1.2;{BOX}create_atoms 1 box;mass * 2;group a id 1:20;"
    "variable v atom sin(id);velocity all set 1 v_v 0.5;velocity a set NULL 2 1 sum yes units box;"
    "velocity a ramp vx 0 3 y -0.5 1.5;velocity a zero linear;velocity all zero angular;"
    "compute t a temp;velocity all scale 2 temp t",
    "change_box": f"lattice sc 1.2;{BOX}create_atoms 1 box;displace_atoms all move 0.1 0.1 0.1;"
    "change_box all x scale 1.2 y volume z volume remap;change_box all x final -2 9 units box;"
    "change_box all y delta -1 2 boundary p f m;replicate 2 1 1",
}


@pytest.mark.parametrize("name", SETUPS)
def test_setting_up(name):
    assert_agree((SETUPS[name] + ";mass * 1;write_dump all custom out.atoms id type xu yu zu "
                  "vx vy vz modify sort id").replace(";", "\n"))


# With atoms on the faces of a relaxing box, LAMMPS misses pairs.
CRYSTAL = ("lattice fcc 1.05 origin 0.2 0.2 0.2;region box block -1 2 0 3 1 5;create_box 2 box;"
           "create_atoms 1 box;mass * 1;set atom 1*20 type 2;velocity all create 1 1;"
           "pair_style lj/smooth/linear 2.2;pair_coeff 1 1 1 1;pair_coeff 2 2 1.2 0.97;")
ARGON = ("units real;" + CRYSTAL.replace("1.05", "5.3").replace("* 1;", "* 40;").split("pair_")[0]
         + "pair_style lj/smooth/linear 7.5;pair_coeff * * 0.238 3.4;")
SHEET = ("dimension 2;lattice hex 0.9 origin 0.2 0.2 0;region box block 0 6 0 4 -0.1 0.1;"
         "create_box 1 box;create_atoms 1 box;mass * 1;pair_style lj/cut 2.6;pair_coeff * * 1 1;")


@pytest.mark.parametrize("start, keywords", [
    (CRYSTAL, "iso 0"), (CRYSTAL, "aniso 2 fixedpoint 0 1 -3 dilate all"), (CRYSTAL, "z -1"),
    (CRYSTAL, "x 1 y 1 z 3 couple xy"), (CRYSTAL, "x 1 z 2 nreset 5"),
    (CRYSTAL, "iso 1 couple none"), (ARGON, "x 500 y 800 z 200"), (SHEET, "iso 1.5"),
    (SHEET, "x 1 y 2")], ids=lambda text: text[:18])
def test_a_relaxing_box_ends_where_that_of_lammps_does(start, keywords):
    """The paths differ, but a crystal has one minimum nearby."""
    text = (start + f"fix 1 all box/relax {keywords} vmax 0.001;neigh_modify every 1 delay 0;"
            "compute p all pressure NULL virial;min_modify line quadratic;"
            "thermo_style custom pe c_p[*3] xlo xhi ylo yhi zlo zhi f_1;"
            "thermo_modify format float %.12g;minimize 0 1e-7 5000 50000\n").replace(";", "\n")
    ours, theirs = run_in("loup", text), run_in("lammps", text)
    assert "force tolerance" in ours
    # LAMMPS's line search can stall with forces near 1e-4, which leaves 5e-6 in its pressures.
    slack = 1e-6 if "force tolerance" in theirs else 1e-5
    for name, column in tables(theirs)[0].items():
        assert tables(ours)[0][name][-1] == pytest.approx(column[-1], rel=1e-6, abs=slack), name


def test_npt_holds_the_pressure_of_a_film_between_faces_that_follow_it():
    """LAMMPS fits them only when it builds its lists, so here it does that at every step."""
    write_start()
    assert_agree(script("neigh_modify check no;fix 1 all npt temp 0.5 0.5 0.2 x 2 2 1 y 2 2 1",
                        "lx lz", before="boundary p p s"))


def test_deleting_molecules():
    write_start(style="bond")
    assert_agree(script(
        NVE + "bond_style harmonic;bond_coeff * 100 1.1;special_bonds dreiding;" + SLAB
        + "set mol 2 mol 1;group few id 3 40;delete_atoms group few mol yes bond yes;"
        "region ends block INF 0 INF INF INF 2 units box;delete_atoms region ends bond yes;"
        "compute b all pe bond;compute p all pe/atom pair;compute s all reduce/region slab max c_p;"
        "dump 1 all xyz/gz 100 out.gz;dump_modify 1 sort id;neigh_modify check no;"
        "mass 3 1;pair_coeff 3 3 1 1", "atoms bonds c_b c_s", "atom_style bond"
    ).replace("start.data", "start.data extra/atom/types 1 group read"))


@pytest.mark.parametrize("special", ["charmm", "lj 0 1 0 coul 0 1 0 angle no dihedral no"])
def test_rare_keywords_with_bonds(special):
    write_start(style="bond")
    text = script(
        NVE + f"bond_style harmonic;bond_coeff * 100 1.1;special_bonds {special};"
        "region few block INF 0 INF 1 INF 1 units box;delete_atoms region few mol yes bond yes;"
        "compute r all rdf 9;fix r all ave/time 10 1 10 c_r[*] mode vector file out.r;"
        "compute n all coord/atom cutoff 2.4;compute s all reduce sum c_n;bond_coeff 3 1 1",
        "atoms bonds ebond c_s", "atom_style bond", "run 20;write_data plain.data nofix")
    assert_agree(text.replace("start.data", "start.data nocoeff extra/bond/types 1 "
                              "extra/bond/per/atom 2 extra/special/per/atom 4"))


def test_thermo_on_several_lines():
    write_start()
    text = OPENING.format(before="") + PAIRS + NVE + "thermo_style multi\nthermo 10\nrun 20\n"
    both = (table_lines(run_in(name, text))[0] for name in ("loup", "lammps"))
    ours, theirs = ([line.split("CPU")[0].strip("- ") for line in lines] for lines in both)
    assert_same_text(ours, theirs, 1e-4, "multi")


def test_read_dump_of_unwrapped_positions():
    write_start()
    assert_agree(script(
        NVE + "dump 1 all custom 20 all.dump id xu yu zu;dump_modify 1 format float %.15g",
        after="run 60;undump 1;read_dump all.dump 20 x y z wrapped no;run 20"))


def test_read_dump():
    write_start()
    assert_agree(script(
        NVE + "dump 1 all custom 20 all.dump id x y z ix iy iz vx vy vz;"
        "dump 2 light custom 20 some.dump id xs ys zs;"
        "dump_modify 1 format float %.15g;dump_modify 2 format float %.15g",
        "atoms", after="run 60;undump 1;undump 2;read_dump all.dump 20 x y z ix iy iz vx vy vz;"
        "run 20;read_dump some.dump 40 x y z box no trim yes;run 20"))


def test_restart_files():
    write_start(style="bond")
    held = "fix 1 all npt temp 1.5 1.5 0.2 iso 1 1 1;compute m light msd"
    assert_agree(script(
        held + ";bond_style harmonic;bond_coeff * 100 1;special_bonds lj 0 1 1;timestep 0.004;"
        "pair_modify shift yes mix arithmetic;restart 20 saved", before="atom_style bond",
        after=f"run 50;write_restart last;clear;read_restart saved.*;{held};"
        "neigh_modify every 1 delay 0;thermo_style custom step dt temp pe press c_m[4];run 50;"
        "clear;read_restart last;fix 1 all nve;neigh_modify every 1 delay 0;run 10"))


def test_the_language():
    Path("other").write_text('print "other $n" append out.a\nvariable n delete\n')
    assert_agree(r'''
variable a index one "two words" 3
variable s string "text # not a comment"   # a comment
variable x equal 3.0/7
variable f format x %.3f
variable y equal -2^2+2^3^2-7%4*(1<2==1)+(1||0&&0)+(1|^1)+!0+1e-1+.5+(2>=2)+(1!=1)+(3<=2)
variable z equal "sqrt(2) + exp(1)*ln(3) - log(50) + abs(-2) + sin(1)*cos(2)/tan(3) &
                  + asin(.1) + acos(.2) + atan(3) + atan2(1,-2) + PI"
variable r equal ceil(1.2)+10*floor(-1.2)+100*round(2.5)+1000*round(-2.5)+yes+off
print "$s $x $f $y $z $r $(v_x*2) $(v_x:%10.2e) ${given} $(is_defined(variable,x))" file out.a
print """two
lines""" append out.a
label outer
  variable i loop 8 11 pad
  label inner
    if "$i == 9" then "next i" "jump SELF inner"
    if "$i < 9 && !($i == 3)" then "print 'low $a $i' append out.a" &
    elif "${given} != b || $i > 10" 'print "high $i" append out.a' &
    else "print 'else' append out.a"
    next i
    jump SELF inner
  next a
  jump in.test outer
variable given index ignored
next given
variable n loop 3
include ../other
variable n string ${given}
if "$n == c" then "jump SELF end"
print skipped append out.a
label end
clear
print $n append out.a
variable x delete
print "$(is_defined(variable,x)) $(true+2*false)" append out.a universe no
quit
print unreachable append out.a
''', "-var", "given", "b", "c")
