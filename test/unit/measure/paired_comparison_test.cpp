// What differs between layouts, between processes, and between short and long lives.
#include "analysis/warnings.hpp"
#include "comparing.hpp"
#include "os/affinity.hpp"

namespace benchrun::runner {
namespace {

// A function that is slow at one of its four offsets. An edit has made that another one.
double cost_at_offset(const ForkRequest& fork) {
  const int offset = std::max(0, layout_of(fork)) % 4;
  return offset == (is_new(fork) ? 0 : 1) ? 1600 : 1000;
}

TEST_F(Comparing, TheLuckOfOneLayoutEvensOutOverBlocks) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(cost_at_offset(fork), 0.002)};
  };
  const ComparisonDocument document = compare({"--strict"});
  const Comparison& found = document.comparisons.at(0);
  EXPECT_EQ(found.verdict, Verdict::same);
  EXPECT_EQ(found.layouts, found.pairs.size());
  ASSERT_EQ(found.warnings.size(), 1U);
  EXPECT_EQ(found.warnings[0].id, "placement");
  EXPECT_NE(found.warnings[0].message.find("as linked it is +60"), std::string::npos);
  EXPECT_EQ(exit_status_of(document).code, 0);
}

TEST_F(Comparing, ARealChangeIsFoundBesideThatLuck) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(cost_at_offset(fork), 0.002) * (is_new(fork) ? 1.05 : 1)};
  };
  for (const char* most : {"16", "256"}) {
    const Comparison found = row({"--layouts", most});
    EXPECT_EQ(found.verdict, Verdict::slower);
    EXPECT_NEAR(found.change, 0.05, 0.002);
    EXPECT_LE(found.layouts, std::stoul(most));
  }
}

TEST_F(Comparing, AVerdictFromOneLayoutSaysSoIfCodeHasMoved) {
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{cost_at_offset(fork)}; };
  const Comparison as_linked = row({"--layouts", "1"});
  EXPECT_EQ(as_linked.verdict, Verdict::slower);
  EXPECT_EQ(as_linked.layouts, 1U);
  EXPECT_TRUE(has_warning(as_linked.warnings, "one-layout"));

  layouts.cause = "it is stripped";
  EXPECT_NE(row().warnings.at(0).message.find("it is stripped"), std::string::npos);
  layouts.moved = false;
  EXPECT_TRUE(row().warnings.empty());
}

TEST_F(Comparing, SoDoesOneThatMayRestOnALibraryWhichLayoutsCannotMove) {
  layouts.fixed_code = "libz.so";
  EXPECT_TRUE(row().warnings.empty());
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{is_new(fork) ? 2000.0 : 1000}; };
  EXPECT_TRUE(has_warning(row().warnings, "one-layout"));
}

TEST_F(Comparing, WithoutLayoutsNoVerdictRestsOnOneCopy) {
  launcher.behaviour = [](const ForkRequest& fork) {
    const bool has_bad_pages = is_new(fork) && (fork.plugin_path.find("copy") == std::string::npos ||
                                                fork.plugin_path.ends_with(" 2"));
    return Behaviour{has_bad_pages ? 1030.0 : 1000};
  };
  EXPECT_EQ(row({"--layouts", "1"}).verdict, Verdict::same);
}

TEST_F(Comparing, ARowThatLosesItsLayoutsSaysSoWhateverItsVerdict) {
  launcher.behaviour = [](const ForkRequest& fork) {
    return Behaviour{1000, is_new(fork) && layout_of(fork) == 5};
  };
  const Comparison found = row();
  EXPECT_EQ(found.verdict, Verdict::same);
  EXPECT_TRUE(has_warning(found.warnings, "one-layout"));
}

TEST_F(Comparing, ABuildThatFailsInALayoutIsComparedAsLinked) {
  launcher.behaviour = [](const ForkRequest& fork) {
    return Behaviour{is_new(fork) ? 2000.0 : 1000, is_new(fork) && layout_of(fork) == 5};
  };
  const Comparison found = row();
  EXPECT_EQ(found.verdict, Verdict::slower);
  EXPECT_EQ(found.layouts, 1U);
  EXPECT_TRUE(has_warning(found.warnings, "one-layout"));
}

TEST_F(Comparing, SameNeedsAPairThatLivesAsLongAsADefaultFork) {
  const Comparison found = row();
  EXPECT_EQ(found.verdict, Verdict::same);
  EXPECT_EQ(found.pairs.size(), 16U);
  EXPECT_EQ(long_pairs_of(found), 1U);
  EXPECT_NEAR(found.watched_seconds, 0.38, 0.03);
  EXPECT_NEAR(row({"--budget", "1s"}).watched_seconds, 0.1, 0.02);
}

TEST_F(Comparing, PairsAfterTheLongOneAreBriefOnlyWhereNothingHintsAtAChange) {
  const auto calls_of_last_fork = [this](double new_call_ns) {
    double made = 0;
    launcher.behaviour = [&](const ForkRequest& fork) {
      const auto note_calls = [&made](double before, double calls) {
        made = before + calls;
        return 0.0;
      };
      return Behaviour{.call_ns = is_new(fork) ? new_call_ns : 1000, .extra_ns = note_calls};
    };
    EXPECT_EQ(row({"--seed", "1"}).verdict, Verdict::same);
    return made;
  };
  EXPECT_LT(calls_of_last_fork(1000), 0.75 * calls_of_last_fork(1010));
}

TEST_F(Comparing, ACostThatComesWithAgeIsFound) {
  launcher.behaviour = [](const ForkRequest& fork) {
    const auto stalls = [](double before, double calls) {
      return 25e6 * (std::floor((before + calls) / 50'000) - std::floor(before / 50'000));
    };
    return is_new(fork) ? Behaviour{.extra_ns = stalls} : Behaviour();
  };
  const Comparison found = row();
  EXPECT_EQ(found.verdict, Verdict::slower);
  EXPECT_EQ(found.basis, "long");
  EXPECT_NEAR(found.change, 0.5, 0.05);
}

TEST_F(Comparing, StallsThatNoisyTotalsShowAreNeverCalledTheSame) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    const double share = is_new(fork) ? 0.1 : 0;
    return Behaviour{.extra_ns = [this, share](double before, double calls) {
      const double stalls = std::floor((before + calls) / 2000) - std::floor(before / 2000);
      const double interruption = before > 3000 && before < 6000 && random.below(20) == 0 ? 4e5 : 0;
      return share * 2e6 * stalls + interruption;
    }};
  };
  for (int seed = 1; seed <= 12; ++seed)
    EXPECT_EQ(row({"--seed", std::to_string(seed)}).verdict, Verdict::slower) << seed;
}

TEST_F(Comparing, WhereTheSidesEmptyEachOthersCachesTheLongSlicesGiveChangeAndScores) {
  launcher.behaviour = [](const ForkRequest& fork) {
    return is_new(fork) ? Behaviour{1500} : Behaviour{.extra_ns = [](double, double) { return 60e3; }};
  };
  const Comparison found = row();
  EXPECT_EQ(found.verdict, Verdict::slower);
  EXPECT_NEAR(found.change, 0.5, 0.03);
  EXPECT_NEAR(found.base_score, 1000, 20);
  EXPECT_NEAR(found.new_score, 1500, 20);
}

TEST_F(Comparing, OneDisturbedLongPairDecidesNothing) {
  bool disturbed = false;
  launcher.behaviour = [&](const ForkRequest&) {
    return Behaviour{.extra_ns = [&](double before, double) {
      return before > 1e5 && !std::exchange(disturbed, true) ? 1e8 : 0;
    }};
  };
  const Comparison found = row();
  EXPECT_EQ(found.verdict, Verdict::same);
  EXPECT_EQ(long_pairs_of(found), 3U);
}

TEST_F(Comparing, ASlowProcessKeepsARowFromBeingTheSame) {
  for (const char* most_layouts : {"1", "256"}) {
    for (int slow = 0; slow < 16; slow += 3) {
      int pair = -2;
      launcher.behaviour = [&](const ForkRequest& fork) {
        const bool counts = is_new(fork) && (layout_of(fork) >= 0 || pair == -2 || most_layouts[0] == '1');
        return Behaviour{counts && ++pair == slow ? 3000.0 : 1000};
      };
      const Comparison found = row({"--layouts", most_layouts});
      EXPECT_EQ(found.verdict, Verdict::unresolved) << slow;
      EXPECT_TRUE(has_warning(found.warnings, "forks-disagree")) << slow;
    }
  }
}

TEST_F(Comparing, WhereProcessesDifferTheChangeIsThatOfTheMean) {
  launcher.behaviour = [](const ForkRequest& fork) {
    return Behaviour{is_new(fork) && layout_of(fork) % 8 == 1 ? 5000.0 : 1000};
  };
  for (const char* mode : {"avgt", "thrpt"})
    EXPECT_NEAR(row({"-bm", mode, "--min-pairs", "16", "--budget", "1ms"}).change, 0.5, 0.001);
}

TEST_F(Comparing, SlowProcessesMakeASlowerRow) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{is_new(fork) && random.below(8) == 0 ? 5000.0 : 1000};
  };
  EXPECT_EQ(row().verdict, Verdict::slower);
}

TEST_F(Comparing, AFastSideGetsEnoughCallsToDwarfTheClock) {
  launcher.behaviour = [](const ForkRequest& fork) {
    return Behaviour{.call_ns = is_new(fork) ? 1 : 2e5, .extra_ns = [](double, double) { return 40; }};
  };
  const Comparison found = row();
  EXPECT_NEAR(found.new_score, 1, 0.01);
  EXPECT_EQ(found.basis, "totals");
}

TEST_F(Comparing, TheScoresGiveTheChangeInEveryMode) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(is_new(fork) ? 1900 : 1000, 0.15)};
  };
  const Comparison time = row();
  EXPECT_NEAR(time.new_score / time.base_score - 1, time.change, 1e-9);
  const Comparison rate = row({"-bm", "thrpt"});
  EXPECT_NEAR(rate.base_score / rate.new_score - 1, rate.change, 1e-9);
}

TEST_F(Comparing, SidesThatCannotBeAliveOrAsleepTogetherRunOneAfterTheOther) {
  for (const Behaviour& both :
       {Behaviour{.fails_beside_another = true}, Behaviour{.is_busy_and_unstoppable = true}}) {
    launcher.behaviour = [&both](const ForkRequest&) { return both; };
    const Comparison found = row();
    EXPECT_EQ(found.verdict, Verdict::same);
    EXPECT_EQ(found.note, "unsliced");
  }
}

TEST(CpuUse, SeesThreadsThatHadNoCpusOfTheirOwn) {
  const auto fork = [](std::int64_t own_ns, std::int64_t process_ns, std::size_t threads) {
    const ThreadReading thread{.wall_ns = 100, .cpu_ns = own_ns};
    return ForkMeasurement{
        .windows = {
            {.threads = std::vector(threads, thread), .process_cpu_ns = process_ns, .process_wall_ns = 100}}};
  };
  const auto use = [](const ForkMeasurement& base, const ForkMeasurement& candidate, double other_work) {
    CpuUse found;
    found.add_pair({&base, &candidate}, {}, {200, 100 * other_work});
    return found;
  };
  const ForkMeasurement serial = fork(100, 100, 1);
  const ForkMeasurement pool = fork(60, 130, 1);
  EXPECT_NEAR(use(pool, serial, 0.9).doubt(1, 2).base, 100.0 / 65, 1e-9);
  EXPECT_EQ(use(pool, serial, 0.9).doubt(1, 2).candidate, 1);
  EXPECT_EQ(use(pool, serial, 0.1).doubt(1, 2).base, 1);
  EXPECT_EQ(use(pool, serial, 0.2).doubt(1, 8).base, 1);
  EXPECT_EQ(use(serial, serial, 0.9).doubt(1, 2).base, 1);
  EXPECT_NEAR(use(fork(60, 120, 2), fork(60, 120, 2), 0.9).doubt(2, 2).candidate, 100.0 / 60, 1e-9);
  EXPECT_EQ(use(fork(99, 198, 2), fork(99, 198, 2), 0.9).doubt(2, 2).base, 1);
}

TEST_F(Comparing, ThreadsThatLackedCpusAreNotCalledFaster) {
  if (allowed_cpus().size() < 2) GTEST_SKIP() << "two threads on one CPU are oversubscribed, not crowded";
  for (const auto& [new_ns, verdict] : {std::pair(800.0, Verdict::unresolved), {3000, Verdict::slower}}) {
    launcher.behaviour = [new_ns = new_ns](const ForkRequest& fork) {
      return Behaviour{.call_ns = is_new(fork) ? new_ns : 1000, .cpu_share = 0.6};
    };
    const Comparison found = row({"-t", "2"});
    EXPECT_EQ(found.verdict, verdict);
    EXPECT_TRUE(has_warning(found.warnings, "noisy-host"));
  }
}

}  // namespace
}  // namespace benchrun::runner
